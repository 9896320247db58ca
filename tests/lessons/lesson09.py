def unfreezer(*lines):
    return "\n    ".join(["def unfreeze_last(model, count):", *lines, "return model"])


MISTAKES = {
    "09.unfreeze_last": {
        unfreezer("for layer in model.layers[-count:]: layer.trainable = True"): "BatchNorm",
        unfreezer("model.trainable = True"): "early layer",
    },
    "09.really_helped": {
        "really_helped = lambda a, b: b.sum() > a.sum()": "5 fixed",
        "really_helped = lambda a, b: abs(b.sum() - a.sum()) > 2 * (a != b).sum() ** 0.5": "12 bro",
    },
    "09.standardise": {
        "standardise = layers.Rescaling(1 / 255, offset=-2)": "scale",
        "standardise = layers.Rescaling(1 / 255 / 0.225, offset=-0.45)": "offset",
    },
}


def check_quick_run(r, folder):
    assert r.held
    assert r.pets["frozen"] > 0.6
    assert r.hub["frozen"] > 0.4
    assert r.hub["fine-tuned"] != r.hub["frozen"]


def claims(r):
    frozen = r.digits["frozen"]
    gentle, rough = (r.digits[f"fine-tuned, rate {rate}"] for rate in ("0.0003", "0.01"))
    return {
        "meet a single batch": r.drift[0] > 0 == r.drift[1] and r.held,
        "within two points": abs(r.pets["fine-tuned"] - r.pets["frozen"]) <= 0.0201,
        "On 300 photos": r.validated_on == 300 and not r.practice,
        "Lesson 08 did far better": max(r.pets.values()) < 0.97,
        "well over a third of the mistakes": 1 - gentle < 0.62 * (1 - frozen),
        "far worse than frozen": rough < frozen - 0.2,
        "The same story": 1 - r.hub["fine-tuned"] < 0.62 * (1 - r.hub["frozen"]),
    }
