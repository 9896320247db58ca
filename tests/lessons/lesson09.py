def unfreezer(*lines):
    return "\n    ".join(["def unfreeze_last(model, count):", *lines, "return model"])


TUNED = """
digit_model = keras.Sequential([digit_backbone, layers.Flatten(), layers.Dense(10, "softmax")])
digit_backbone.trainable = {free}
for layer in digit_backbone._flatten_layers():
    if {hold} and isinstance(layer, layers.BatchNormalization):
        layer.trainable = False
digit_model.compile(keras.optimizers.SGD({rate}), "sparse_categorical_crossentropy")
digit_model.fit(digits[:8], digit_labels[:8], epochs={epochs}, verbose=0)
"""


def tuned(free=True, hold=True, rate=0.001, epochs=1):
    return TUNED.format(free=free, hold=hold, rate=rate, epochs=epochs)


MISTAKES = {
    "09.fine_tune": {
        tuned(epochs=0): "not trained",
        tuned(free=False): "have not changed",
        tuned(hold=False): "BatchNorm",
        tuned(): "needs 82%",
    },
    "09.unfreeze_last": {
        unfreezer("for layer in model.layers[-count:]: layer.trainable = True"): "BatchNorm",
        unfreezer("for layer in model.layers[-count::2]: layer.trainable = True"): "itself",
        unfreezer("model.layers[-1].trainable = True"): "still frozen",
        unfreezer("model.trainable = True"): "early layer",
    },
    "09.really_helped": {
        "really_helped = lambda a, b: b.sum() > a.sum()": "5 fixed",
        "really_helped = lambda a, b: abs(b.sum() - a.sum()) > 2 * (a != b).sum() ** 0.5": "12 bro",
        "really_helped = lambda a, b: b.sum() - a.sum() > 10": "5 fixed and 0",
        "really_helped = lambda a, b: b.sum() - a.sum()": "`True` or `False`",
    },
    "09.standardise": {
        "standardise = layers.Rescaling(1 / 255, offset=-2)": "scale",
        "standardise = layers.Rescaling(1 / 255 / 0.225, offset=-0.45)": "offset",
        "standardise = layers.Rescaling(1 / 255, offset=-0.45)": "scale",
        "standardise = layers.Rescaling(255 * 0.225, offset=-2)": "scale",
        "standardise = lambda x: np.where(x > 127, 2.444, -2)": "greys",
        "standardise = 1 / 255 / 0.225": "layer itself",
    },
}


def check_quick_run(r, folder):
    assert r.passes_through
    assert r.scores["frozen backbone"] > 0.3
    assert r.hub_accuracy > 0.3


def claims(r):
    scratch, frozen, gentle, rough = (
        r.scores[name]
        for name in (
            "small CNN from scratch",
            "frozen backbone",
            "fine-tuned",
            "fine-tuned at rate 0.01",
        )
    )
    return {
        "on 400 photos": r.validated_on == 400,
        "To see the shortcut work": r.passes_through,
        "three quarters of the weights": 0.2 < r.kept < 0.3,
        "does clearly worse on other hands": r.frozen["accuracy"][-1] > frozen + 0.05,
        "meet a single batch": r.drift[0] > 0 == r.drift[1],
        "climbs above where the frozen model ended": gentle > frozen + 0.02,
        "beats both the frozen backbone and the baseline": gentle > max(frozen, scratch) + 0.02,
        "far worse than frozen": rough < frozen - 0.2,
        "near our frozen backbone's score": abs(r.hub_accuracy - frozen) < 0.12,
    }
