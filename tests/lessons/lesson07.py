from lessons.answers import trained

BEHIND = "app_file = to_tflite(keras.Sequential([keras.Input((280, 280, 1)), {}, inner]))"
RESCALED = trained("inner") + BEHIND.format("layers.AveragePooling2D(10), layers.Rescaling({})")
MISTAKES = {
    "07.download_size": {
        "download_size = lambda shapes: sum(map(math.prod, shapes))": "4 bytes",
        "download_size = lambda shapes: 4 * sum(map(sum, shapes))": "Multiply",
    },
    "07.prepare": {
        "prepare = lambda c: c.reshape(28, 10, 28, 10).mean((2, 3))": "length 10",
        "prepare = lambda c: 255 - c[::10, ::10]": "(1, 28, 28, 1)",
        "prepare = lambda c: 255 - c[None, ::10, ::10, None]": "mean",
        "prepare = lambda c: c.reshape(1, 28, 10, 28, 10, 1).mean((2, 4))": "invert",
        "prepare = lambda c: 1 - c.reshape(1, 28, 10, 28, 10, 1).mean((2, 4)) / 255": "scales",
    },
    "07.top_three": {
        "top_three = lambda p, labels: labels[np.argsort(-p)[:3]]": "one position at a time",
        "top_three = lambda p, labels: np.argsort(-p)[:3]": "positions",
        "top_three = lambda p, labels: [labels[i] for i in np.argsort(p)[-3:]]": "likeliest first",
        "top_three = lambda p, labels: [labels[i] for i in np.argsort(p)[:3]]": "likeliest are",
    },
    "07.app_file": {
        trained("inner", fit=None) + "app_file = to_tflite(inner)": "should take (280, 280, 1)",
        trained("inner") + BEHIND.format("layers.AveragePooling2D(10)"): "Invert",
        trained("inner")
        + BEHIND.format("layers.MaxPooling2D(10), layers.Rescaling(-1, 255)"): "mean",
        trained("app_file", fit=None): "Convert it with `to_tflite`",
        RESCALED.format("1, -255"): "`x - 255`",
        RESCALED.format("-1"): "`-x`",
        RESCALED.format("-1 / 255, 1"): "does again",
    },
}


def check_quick_run(r, folder):
    assert r.same_weights
    assert r.tflite_accuracy > max(r.page_accuracy, 0.85)
    assert "tf.loadLayersModel" in (folder / "page" / "index.html").read_text("utf-8")
    assert (folder / "app" / "runtime" / "litert.wasm").is_file()


def claims(r):
    return {
        "holds exactly the model's weights": r.same_weights,
        "fewer than half as many mistakes": 1 - r.tflite_accuracy < (1 - r.page_accuracy) / 2,
        "far larger than the model": r.megabytes["runtime"] > 5 * r.megabytes["models"],
        "out: `(28, 28, 1)`": r.output_shapes == [[10], [28, 28, 1], [4]],
    }
