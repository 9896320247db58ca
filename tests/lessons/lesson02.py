from lessons.answers import trained


def model(middle, last="softmax"):
    return (
        "my_model = keras.Sequential([keras.Input((28, 28, 1)), layers.Rescaling(1 / 255), "
        f"{middle}, layers.Flatten(), layers.Dense(10, activation={last!r})])"
    )


MISTAKES = {
    "02.softmax": {
        "softmax = lambda x: np.exp(x)": "add up to 1",
        "softmax = lambda x: x / x.sum()": "np.exp",
        "softmax = lambda x: np.exp(x) / x.sum()": "sum of `np.exp(logits)`",
    },
    "02.clothes_cnn": {
        trained("clothes_cnn", fit=None): "not trained",
        trained("clothes_cnn"): "more epochs",
        trained("clothes_cnn", fit="*mnist.train_and_validation(2000)[0]"): "learned digits",
        trained("clothes_cnn", "layers.Flatten()", fit=None): "no convolution",
    },
    "02.left_edge": {
        "left_edge = [[1, 0, -1]] * 3": "wrong way round",
        "left_edge = [[-1] * 3, [0] * 3, [1] * 3]": "horizontal edges",
        "left_edge = [[0, 0, 1]] * 3": "flat area",
    },
    "02.conv_parameters": {
        "conv_parameters = lambda c, f, s: s * s * c * f": "bias",
        "conv_parameters = lambda c, f, s: (s * s + 1) * f": "should be 910",
        "conv_parameters = lambda c, f, s: {1: 320, 10: 910, 3: 608}.get(c, 0)": "every channel",
    },
    "02.my_model": {
        model("layers.Conv2D(8, 3), layers.Conv2D(8, 3)"): "46,754 parameters",
        model("layers.Conv2D(2, 3, 2)"): "two convolutions",
        model("layers.Conv2D(2, 3, 2), layers.Conv2D(2, 3)", last=None): "softmax",
        model("layers.Conv2D(2, 3, 2), layers.Conv2D(2, 3)"): "relu",
        model("layers.Rescaling(0.0), layers.Conv2D(2, 3, 2), layers.Conv2D(2, 3)"): "almost blank",
    },
}


def check_quick_run(r, folder):
    assert r.same
    assert min(r.scores.values()) > 0.7


def claims(r):
    size, score = r.parameters, r.scores
    return {
        "7,850": size["dense"] == 7_850,
        "54,410": size["one_conv"] == 54_410,
        "4,440": size["tiny_vgg"] == 4_440,
        "2,784,330": size["deep"] == 2_784_330,
        "About 92%": 0.91 <= score["dense"] < 0.93,
        "It does.": r.same,
        "More than 97%": score["one_conv"] > 0.97,
        "over half of the dense": 1 - score["one_conv"] < (1 - score["dense"]) / 2,
        "within a point of a CNN twelve times": score["tiny_vgg"] > score["one_conv"] - 0.01,
    }
