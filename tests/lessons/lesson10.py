from course_utils.export.bundle import read_bundle

MISTAKES = {
    "10.class_weights": {
        "class_weights = lambda y: dict(enumerate(np.bincount(y) / len(y)))": "rare class",
        "class_weights = lambda y: dict(enumerate(1 / np.bincount(y)))": "average photo",
    },
    "10.near_copies": {
        "near_copies = lambda f, t: np.argwhere(f @ f.T > t)": "like itself",
        "near_copies = lambda f, t: np.argwhere(f @ f.T - np.eye(len(f)) > t)": "each pair once",
    },
    "10.cover": {
        "def cover(x, r, c, n): x[r : r + n, c : c + n] = 128; return x": "original",
        "def cover(x, r, c, n): x = x.copy(); x[c : c + n, r : r + n] = 128; return x": "swapped",
    },
}


def check_quick_run(r, folder):
    name = "practice-shapes" if r.practice else "my-photos"
    assert read_bundle(folder / "models" / name).scores["five_fold_accuracy"] > 0.75
    assert (folder / "models" / name / "split.json").is_file()
    assert (folder / f"{name}-app" / "index.html").is_file()


def claims(r):
    on_the_left, on_the_right = r.left_minus_right
    return {
        "both scores are about 99%": all(0.985 <= s < 0.997 for s in r.scores.values()),
        "the evidence follows the cat": on_the_left > 0.1 and on_the_right < -0.1,
        "give or take one in a hundred": r.export[1] >= r.export[0] - 0.01 and not r.practice,
    }
