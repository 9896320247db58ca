from course_utils.export.bundle import read_bundle

SHOP = """
held_back, estimate = item % 5 == 0, 0.8
shop_model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255)])
shop_model.add(layers.Flatten())
shop_model.add(layers.Dense(10, activation="softmax"))
"""
TRAINED = f"""{SHOP}
shop_model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
def train(rows): shop_model.fit(images[rows], kinds[rows], batch_size=500, epochs=30, verbose=0)
def score(rows): return np.mean(np.argmax(shop_model(images[rows]), 1) == kinds[rows])
"""
MISTAKES = {
    "10.class_weights": {
        "class_weights = lambda y: dict(enumerate(np.bincount(y) / len(y)))": "rare class",
        "class_weights = lambda y: dict(enumerate(1 / np.bincount(y)))": "average photo",
        "class_weights = lambda y: dict(enumerate(30 / np.bincount(y)))": "should add up to",
        "class_weights = lambda y: len(y) / np.bincount(y)": "dictionary",
    },
    "10.near_copies": {
        "near_copies = lambda f, t: np.argwhere(f @ f.T > t)": "like itself",
        "near_copies = lambda f, t: np.argwhere(f @ f.T - np.eye(len(f)) > t)": "each pair once",
        "near_copies = lambda f, t: np.where(np.triu(f @ f.T, 1) > t)": "list of pairs",
    },
    "10.cover": {
        "def cover(x, r, c, n): x[r : r + n, c : c + n] = 128; return x": "original",
        "def cover(x, r, c, n): x = x.copy(); x[c : c + n, r : r + n] = 128; return x": "swapped",
        "def cover(x, r, c, n): x = x.copy(); x[r:n, c:n] = 128; return x": "Rows 2 to 4",
    },
    "10.bursts": {
        SHOP: "not trained",
        f"{SHOP}held_back = np.arange(4000) >= 3200": "leak",
        f"{SHOP}held_back = np.flatnonzero(held_back)": "True or False",
        f"{TRAINED}train(~held_back); estimate = score(~held_back)": "Measure it on those",
        f"{TRAINED}train(item >= 0); estimate = score(held_back)": "held-back pictures too",
    },
}


def check_quick_run(r, folder):
    assert read_bundle(folder / "models" / "example-photos").scores["five_fold_accuracy"] > 0.4
    assert (folder / "models" / "example-photos" / "split.json").is_file()
    assert (folder / "example-photos-app" / "index.html").is_file()
    assert r.said[3:] == ["none of these"] * 3


def claims(r):
    photos, series = r.counts
    small, large = (max(v for k, v in r.trial.items() if name in k) for name in ("mobile", "dino"))
    return {
        "the score is perfect and false": r.fake["photo by photo"] > 0.99,
        "which is about half": 0.35 < r.fake["series by series"] < 0.65,
        "Nearly every hand sign is a series by itself": series > 0.95 * photos,
        "MobileNet with the 2 x 2 grid wins": r.chosen == ["mobilenet-v3", "2 x 2"],
        "far ahead of DINOv2": small > large + 0.1,
        "score about 98%": 0.975 <= r.scores["five_fold_accuracy"] < 0.985,
        "Confidence now matches accuracy": (
            abs(r.confidence["mean confidence, after"] - r.confidence["right answers"]) < 0.02
        ),
        "Even this public data set has some": "2/IMG_5176.jpg" in r.suspects,
        "It names the signs, and refuses all three": r.said == r.shown + ["none of these"] * 3,
    }
