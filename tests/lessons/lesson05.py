from operator import itemgetter

from lessons.answers import SMALL_CNN, trained

from course_utils.export.bundle import read_bundle

MISTAKES = {
    "05.light_on_dark": {
        "light_on_dark = lambda x: 255 - x": "unchanged",
        "light_on_dark = lambda x: 255 - x if x[0, 0] > 127 else x": "not by one",
        "light_on_dark = lambda x: 255 - x if np.median(x) == 255 else x": "Paper of 200",
    },
    "05.centre_of_mass": {
        "centre_of_mass = lambda ink: np.argwhere(ink).mean(0)": "weigh more",
        "centre_of_mass = lambda ink: (np.indices(ink.shape) * ink).mean((1, 2))": "total ink",
        "centre_of_mass = lambda ink: np.indices(ink.shape) * ink / ink.sum()": "`.sum()`",
    },
    "05.turn": {
        "turn = layers.RandomRotation(0.15, fill_mode='constant')": "whole turn",
        "turn = layers.RandomRotation(15 / 360)": "corners",
    },
    "05.robust": {
        trained("robust", fit="x_train, y_train, epochs=3"): "when they are mirrored",
        trained(
            "robust",
            f"layers.RandomFlip('horizontal'), {SMALL_CNN}",
            fit="x_train, y_train, epochs=3",
        ): "when they are moved",
    },
}


def check_quick_run(r, folder):
    assert r.fixes["+ framed"] > r.fixes["only shrunk"] + 0.3
    assert r.test_accuracy > 0.8
    assert read_bundle(folder / "models" / "digits").tflite.stat().st_size <= 250_000


def claims(r):
    shrunk, inverted, augmented, framed, wider = itemgetter(
        "only shrunk", "+ inverted", "+ augmented", "+ framed", "+ more styles"
    )(r.fixes)
    unchanged, colour, position, size, pen = itemgetter(
        "unchanged", "dark on light", "4 pixels aside", "half the size", "thinner pen"
    )(r.causes)
    return {
        "About 98%.": 0.973 <= r.mnist < 0.988,
        "Most are wrong": r.samples_right < 0.5,
        "Under 30%": shrunk < 0.3,
        "each cost more than twenty points": max(colour, position, size) < unchanged - 0.2,
        "the pen hardly matters": pen > unchanged - 0.02,
        "worse at every shift": all(
            d < c for c, d in zip(r.shifts["CNN"], r.shifts["dense"], strict=True)
        ),
        "most upside-down 6s as 9": r.read_as_nine > 0.5,
        "Better, but under 70%": shrunk < inverted < 0.7,
        "gains more than 15 points": augmented > inverted + 0.15,
        "Over 80%": framed > max(0.8, augmented + 0.05),
        "more than half of the remaining": 1 - wider < (1 - framed) / 2,
        "It is often sure": r.sure_of_doodles > 0.15,
        "more than 96% of the drawings": r.on_drawings > 0.96,
        "more than 85% of the doodles": r.refused > 0.85,
        "Over 99.2%": r.test_accuracy > 0.992,
    }
