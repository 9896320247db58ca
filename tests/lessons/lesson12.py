import json

SAVED = """
data = keras.utils.image_dataset_from_directory(
    clothes_folder, image_size=(28, 28), batch_size=100, verbose=False
)
clothes_names = {names}
model = keras.Sequential([
    keras.Input((28, 28, 3)), layers.Rescaling(1 / 255), layers.Flatten(), layers.Dense({last})
])
model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
model.fit(data{then}, epochs={epochs}, verbose=0)
model.save(clothes_file)
"""


def saved(names="data.class_names", last="10", then="", epochs=1):
    return SAVED.format(names=names, last=last, then=then, epochs=epochs)


FINDER = """
def broken_files(files):
    found = []
    for file in files:
        try:
            tf.io.decode_image(file.read_bytes())
            {good}
        except tf.errors.InvalidArgumentError:
            {bad}
    return found
"""
BEST = "best_three = lambda x, names: [(names[i], {}[i]) for i in x.argsort(){}]"
SOFTMAX = "tf.nn.softmax(x).numpy()"
MISTAKES = {
    "12.broken_files": {
        FINDER.format(good="found.append(file)", bad="pass"): "good photo",
        FINDER.format(good="pass", bad="found.append(file)").replace(
            "file.read_bytes()", "str(file)"
        ): "not its name",
        FINDER.format(good="pass", bad="return [file]"): "1 of 3",
        FINDER.format(good="pass", bad="return file"): "Return a list",
        "broken_files = lambda files: [f for f in files if f.stat().st_size < 9]": "2 of 3",
    },
    "12.best_three": {
        BEST.format("x", "[::-1][:3]"): "logits",
        BEST.format(SOFTMAX, "[:3]"): "likeliest three",
        BEST.format(SOFTMAX, "[-3:]"): "likeliest first",
        BEST.format(SOFTMAX, "[::-1]"): "three pairs",
        BEST.format("(x / x.sum())", "[::-1][:3]"): "softmax of all",
    },
    "12.from_folder": {
        "clothes_names = ['bag']": "Nothing is saved",
        saved(names="list(range(10))", epochs=0): "subfolders",
        saved(names="sorted(data.class_names, key=str.lower)"): "not in the order",
        saved(epochs=0): "not trained",
        saved(last="10, 'softmax'", epochs=0): "output layer",
        saved(then=".map(lambda x, y: (x / 255, y)).cache()", epochs=8): "scaled twice",
        saved(): "needs 82%",
    },
}


def check_quick_run(r, folder):
    [results] = folder.glob("experiment-*")
    assert json.loads((results / "class_names.json").read_text()) == list("0123456789")
    assert r.scores["backbone"] > 2 * r.scores["preprocessing forgotten in use"]
    assert r.plain["accuracy"][-1] > 0.8


def claims(r):
    errors = {name: 1 - score for name, score in r.scores.items()}
    gaps = [run["accuracy"][-1] - run["val_accuracy"][-1] for run in (r.plain, r.augmented)]
    return {
        "about 600 photos": 550 < r.trained_on < 650,
        "The two passes differ": r.passes[0] != r.passes[1],
        "is now a class": r.untidy_classes == ["10", "2", "__MACOSX"],
        "almost perfectly, and does clearly worse": r.plain["accuracy"][-1] > 0.98
        and gaps[0] > 0.05,
        "the gap between the curves closes": gaps[1] < gaps[0] / 2,
        "more than a third of the mistakes": errors["augmented"] < errors["plain"] * 2 / 3,
        "Forgetting in use ruins": r.scores["preprocessing forgotten in use"] < 0.4,
        "many more mistakes": errors["preprocessing always forgotten"] > 1.3 * errors["backbone"],
        "beats the frozen backbone": r.scores["augmented"] > r.scores["backbone"],
        "over 90%": r.test_accuracy > 0.9,
        "some are below zero": r.lowest_logit < 0,
    }
