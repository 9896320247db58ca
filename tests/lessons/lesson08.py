from course_utils.export.bundle import read_bundle

HEAD = "flower_head = keras.Sequential([keras.Input((1280,)), layers.Dense({})])"
MISTAKES = {
    "08.pool": {"pool = lambda g: g.mean(3)": "(2, 5)", "pool = lambda g: g.max((1, 2))": "mean"},
    "08.nearest": {
        "nearest = lambda f, new: (f - new).sum(1).argmin()": "below zero",
        "nearest = lambda f, new: np.linalg.norm(f - new, axis=1).argmax()": "farthest",
    },
    "08.flower_head": {
        HEAD.format("2, activation='softmax'"): "should have 5",
        HEAD.format("5, activation='sigmoid'"): "softmax",
    },
}


def check_quick_run(r, folder):
    assert r.test_accuracy > 0.75
    name = "practice-shapes" if r.practice else "cats-vs-dogs"
    assert [path.name for path in (folder / "models").iterdir()] == [name]
    assert (read_bundle(folder / "models" / name).labels == ["cats", "dogs"]) != r.practice


def claims(r):
    return {
        "from 1,700 photos": r.sizes == [1_700, 300, 1_000] and not r.practice,
        "best epoch is under 80%": r.scores["from scratch"] < 0.8,
        "1,280 maps of 7 by 7": r.grid == [7, 7, 1280],
        "Over 98%": r.scores["frozen backbone"] > 0.98,
        "At least 99 in 100": r.test_accuracy >= 0.99,
        "It knows a cat": r.cat == "cats",
    }
