SHELF = "shelf_reader = keras.Sequential([keras.Input((28, 96, 1)), layers.Rescaling(1 / 255), {}])"
COLUMNS = "layers.Conv2D(8, (28, 8), strides=8), layers.Reshape((-1, 8))"
BARELY_TRAINED = """
shelf_reader.compile("adam", keras.losses.CTC())
shelf_reader.fit(*clothes.on_shelves(clothes.held_out(), 32), verbose=0)
"""
SHARED = "(min(a[2], b[2]) - max(a[0], b[0])) * (min(a[3], b[3]) - max(a[1], b[1]))"
AREAS = "((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]))"

MISTAKES = {
    "13.collapse": {
        "collapse = lambda c: c.replace('_', '')": "Merge repeats",
        "collapse = lambda c: ''.join(dict.fromkeys(c.replace('_', '')))": "before you drop",
        "collapse = lambda c: [x for x in c if x != '_']": "Return a string",
        "collapse = lambda c: ''.join(x for i, x in enumerate(c) if x not in ('_', c[i - 1]))": (
            "is the last one"
        ),
    },
    "13.iou": {
        f"iou = lambda a, b: {SHARED} / {AREAS}": "minus that shared area",
        f"iou = lambda a, b: {SHARED} / ({AREAS} - {SHARED})": "do not meet",
        f"iou = lambda a, b: max({SHARED} / ({AREAS} - {SHARED}), 0)": "do not meet",
    },
    "13.shelf_reader": {
        SHELF.format("layers.Flatten(), layers.Dense(11)"): "no `Flatten`",
        SHELF.format(f"{COLUMNS}, layers.Dense(11, 'softmax')"): "softmax off",
        SHELF.format(f"{COLUMNS}, layers.Dense(11)"): "not trained",
        SHELF.format(f"{COLUMNS}, layers.Dense(10)"): "one for the blank",
        SHELF.format(f"{COLUMNS}, layers.Dense(11)").replace("28, 96", "32, None"): "(28, 96, 1)",
        SHELF.format(f"{COLUMNS}, layers.Dense(11)").replace("(28, 8)", "8"): "3 rows to one",
        SHELF.format(f"{COLUMNS}, layers.Dense(11)").replace("-1, 8", "-1, 4"): "`(-1, 8)`",
        SHELF.format(f"{COLUMNS}, layers.Dense(11)") + BARELY_TRAINED: "train for longer",
    },
}


def check_quick_run(r, folder):
    assert r.cut[0] == "2408"
    assert r.on_pad["the course's"] > 0.9
    assert r.kilobytes < 760


def claims(r):
    return {
        "It reads the 4": r.said[0] == "4",
        "as long as the digits stand apart": r.cut[0] == "2408" and "2408" not in r.cut[1:],
        "fewer than half": r.scores["cutting"] < 0.5,
        "by more than 20 points": r.scores["sliding"] > r.scores["cutting"] + 0.2,
        "they lie on the writing": r.heat_on_marks > 10 * r.heat_elsewhere,
        "more than half of them": r.on_pad["yours"] > 0.5,
        "at least 95%": r.on_pad["the course's"] >= 0.95,
    }
