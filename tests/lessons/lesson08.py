import zipfile

from course_utils.export.bundle import read_bundle

HEAD = "flower_head = keras.Sequential([keras.Input((1280,)), layers.Dense({})])"
SIGNS = """
sign_extractor = keras.Sequential([resnet, {pool}])
rows = sign_extractor.predict(signs[:100]{divide}, verbose=0)
sign_head = keras.Sequential([keras.Input(rows.shape[1:]), layers.Dense({units}, "softmax")])
sign_head.compile("adam", "sparse_categorical_crossentropy")
sign_head.fit(rows, sign_labels[:100], epochs={epochs}, verbose=0)
"""


def signs(pool="layers.Flatten()", divide="", units=10, epochs=0):
    return SIGNS.format(pool=pool, divide=divide, units=units, epochs=epochs)


MISTAKES = {
    "08.sign_head": {
        signs(): "not trained",
        signs(pool="layers.Identity()"): "one row",
        signs(divide=" / 255", epochs=20): "scaled twice",
        signs(pool="layers.GlobalAveragePooling2D()", epochs=20): "`Flatten`",
    },
    "08.pool": {"pool = lambda g: g.mean(3)": "(2, 5)", "pool = lambda g: g.max((1, 2))": "mean"},
    "08.nearest": {
        "nearest = lambda f, new: (f - new).sum(1).argmin()": "below zero",
        "nearest = lambda f, new: np.linalg.norm(f - new, axis=1).argmax()": "farthest",
        "nearest = lambda f, new: abs(f[:, 0] - new[0]).argmin()": "one column",
        "nearest = lambda f, new: abs(f[:, 1] - new[1]).argmin()": "every feature",
        "nearest = lambda f, new: abs(f - new).sum(1).argmin()": "instead of using `abs`",
        "nearest = lambda f, new: np.linalg.norm(f - new).argmin()": "added into one",
        "nearest = lambda f, new: np.linalg.norm(f - new, axis=0).argmin()": "columns, not rows",
        "nearest = lambda f, new: np.linalg.norm(f - new, axis=1).min()": "a distance",
    },
    "08.flower_head": {
        HEAD.format("2, activation='softmax'"): "5 classes",
        HEAD.format("5, activation='sigmoid'"): "softmax",
    },
}


def check_quick_run(r, folder):
    assert r.scores["frozen backbone"] > (0.2 if r.practice else 0.7)
    assert r.test_accuracy > (0.2 if r.practice else 0.7)
    name = "hand-signs" if r.practice else "cats-vs-dogs"
    assert [path.name for path in (folder / "models").iterdir()] == [name]
    bundle = read_bundle(folder / "models" / name)
    assert (bundle.labels == ["cats", "dogs"]) != r.practice
    with zipfile.ZipFile(bundle.tflite) as packed:  # TFLite metadata keeps its files as a zip
        assert packed.read("labels.txt").decode().split() == bundle.labels


def claims(r):
    gaps = [run["accuracy"][-1] - run["val_accuracy"][-1] for run in (r.scratch, r.head)]
    return {
        "from 1,700 photos": r.sizes == [1_700, 300, 1_000] and not r.practice,
        "best epoch is under 80%": r.scores["from scratch"] < 0.8,
        "so it is overfitting": gaps[0] > 0.05,
        "1,280 maps of 7 by 7": r.grid == [7, 7, 1280],
        "One epoch already beats": r.head["val_accuracy"][0] > r.scores["from scratch"],
        "stay close together": abs(gaps[1]) < 0.025,
        "Over 98%": r.scores["frozen backbone"] > 0.98,
        "about 99 photos in 100": r.test_accuracy >= 0.985,
        "answers more than 95%": r.answered > 0.95,
        "about as sure as it is right": abs(r.overconfidence) < 0.02,
        "It knows a cat, and it refuses the cup": r.said == ["cats", "none of these"],
    }
