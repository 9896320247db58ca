from lessons.answers import trained

CONVERT = "from course_utils.export.convert import to_tflite\nsmall_file = to_tflite(small{})"


def reader(pixels, invoke="i.invoke()"):
    return (
        "def read_digit(i, image):\n"
        f"    i.set_tensor(i.get_input_details()[0]['index'], {pixels}); {invoke}\n"
        "    return i.get_tensor(i.get_output_details()[0]['index']).argmax()"
    )


MISTAKES = {
    "06.read_digit": {
        reader("image[None]"): "UINT8",
        reader("image.astype('float32')"): "batch of one",
        reader("image[None].astype('float32') / 255"): "scaled twice",
        reader("image[None].astype('float32')", invoke=""): "invoke",
    },
    "06.quantise": {
        "quantise = lambda w, b: np.round(w / abs(w).max() * (2 ** (b - 1) - 1))": "stored steps",
        "quantise = lambda w, b: np.round(w / abs(w).max() * 127) * abs(w).max() / 127": "4 bits",
        "quantise = lambda w, b: np.round(w / (s := abs(w).max() / (2 ^ (b - 1) - 1))) * s": "`^`",
    },
    "06.agreement": {
        "agreement = lambda a, b: (a == b).mean()": "Compare the classes",
        "agreement = lambda a, b: (a.argmax(0) == b.argmax(0)).mean()": "axis",
    },
    "06.small_file": {
        trained("small_file", fit=None): "not a .tflite",
        trained("small", fit="*mnist.train_and_validation(2000)[0]") + CONVERT.format(""): "digits",
        trained("small", fit=None) + CONVERT.format(""): "Quantise",
        trained("small", fit=None) + CONVERT.format(", 'dynamic'"): "not trained",
    },
}


def check_quick_run(r, folder):
    assert min(r.report["accuracy"].values()) > 0.99
    assert len(list((folder / "exports").glob("*.tflite"))) == 4
    assert (folder / "exports" / "labels.txt").read_text().split() == list("0123456789")


def claims(r):
    size = r.report["kB"]
    return {
        "five decimal places": max(r.gaps.values()) < 1e-5,
        "about four bytes per parameter": 3.8 < 1000 * size["float32"] / r.parameters < 4.3,
        "Float16 halves the file": 0.48 < size["float16"] / size["float32"] < 0.54,
        "less than a third": max(size["dynamic"], size["int8"]) < size["float32"] / 3,
        "10,000 digits each": r.scored_on == 10_000,
        "within 0.2 points of Keras": all(
            abs(accuracy - r.keras_accuracy) <= 0.002 for accuracy in r.report["accuracy"].values()
        ),
        "under a millisecond": max(r.report["ms per digit"].values()) < 1,
    }
