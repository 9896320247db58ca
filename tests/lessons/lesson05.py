from course_utils.export.bundle import read_bundle

MISTAKES = {
    "05.light_on_dark": {
        "light_on_dark = lambda x: 255 - x": "already dark",
        "light_on_dark = lambda x: 255 - x if x[0, 0] > 127 else x": "not by one",
        "light_on_dark = lambda x: 255 - x if np.median(x) == 255 else x": "Paper of 200",
    },
    "05.centre_of_mass": {
        "centre_of_mass = lambda ink: np.argwhere(ink).mean(0)": "weigh more",
        "centre_of_mass = lambda ink: (np.indices(ink.shape) * ink).mean((1, 2))": "total ink",
    },
    "05.turn": {
        "turn = layers.RandomRotation(15, fill_mode='constant')": "whole turn",
        "turn = layers.RandomRotation(15 / 360)": "corners",
    },
}


def check_quick_run(r, folder):
    assert r.fixes["+ framed"] > r.fixes["only shrunk"] + 0.3
    assert r.test_accuracy > 0.85
    assert read_bundle(folder / "models" / "digits").tflite.stat().st_size <= 250_000


def claims(r):
    shrunk, inverted, framed, augmented, final = r.fixes.values()
    unchanged, colour, position, size, pen = r.causes.values()
    return {
        "About 99%.": 0.987 <= r.mnist < 0.995,
        "Most are wrong": r.samples_right < 0.5,
        "Under 30%": shrunk < 0.3,
        "each ruinous": max(colour, position, size) < 0.8,
        "the pen matters a little": 0.9 < pen < unchanged,
        "worse at every shift": all(d < c for c, d in zip(*r.shifts.values(), strict=True)),
        "most upside-down 6s as 9": r.read_as_nine > 0.5,
        "Better, but under 70%": shrunk < inverted < 0.7,
        "Over 80%": framed > 0.8,
        "Better again": augmented > framed,
        "Over 98%": final > 0.98,
        "About 99.6%": 0.995 <= r.test_accuracy < 0.997,
    }
