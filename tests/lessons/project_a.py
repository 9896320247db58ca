from lessons.answers import trained

SPLIT = (
    "x_train, y_train = images[{0}, ..., None], labels[{0}]\n"
    "x_val, y_val = images[{1}, ..., None], labels[{2}]\n"
)
FEW = "images[:2000, ..., None], labels[:2000]"
DENSE = "layers.Flatten()"
MISTAKES = {
    "A.split": {
        SPLIT.format(":8000", "8000:", "8000:").replace(", ..., None", ""): "channel axis",
        SPLIT.format(":", ":1000", ":1000"): "leak",
        SPLIT.format(":8000", "8000:", ":1000"): "different orders",
        SPLIT.format(":4000", "4000:", "4000:"): "56% for validation",
        SPLIT.format(":8000", "8000:", "8000:") + "x_train = x_train / 255": "0 to 255",
        SPLIT.format(":", ":", ":")
        + "x_val, y_val = test_images[..., None], test_labels": "test set",
    },
    "A.baseline": {
        trained("baseline", fit=None): "no convolution",
        trained("baseline", DENSE, fit=FEW): "more epochs",
    },
    "A.pass_mark": {
        trained("model", fit=None): "not trained",
        trained("model", DENSE, fit=FEW): "needs 85%",
    },
    "A.stretch_mark": {
        trained("best", last="9, 'softmax'", fit=None): "Wrong output layer",
        trained("best", fit=FEW): "needs 89%",
    },
    "A.report": {
        "final, interval, weakest = 0.9, (0.88, 0.92), 6": "not a Keras model",
        trained("final", fit=FEW) + "interval, weakest = (0.88, 0.92), 6": "needs 85%",
    },
}


def check_quick_run(r, folder):
    assert r.weakest in ("shirt", "T-shirt", "pullover", "coat")


def claims(r):
    return {
        "9,000 labelled pictures to work with, and 2,000 more": r.sizes[:2] == [9_000, 2_000],
        "On 1,000 validation pictures the margin is about two points": 0.015
        < r.margin * 2**0.5
        < 0.025,
    }
