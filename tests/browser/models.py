"""Tiny models whose answers can be worked out by hand."""

from course_utils.export.bundle import Bundle

COLOURS = ["<b>red</b>", "緑 & co", "<img src=x onerror=alert(1)>"]
SIDE = 64


def converted(function, shape, dtype="float32", **settings):
    import tensorflow as tf

    traced = tf.function(function, autograph=False).get_concrete_function(
        tf.TensorSpec(shape, dtype)
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module())
    vars(converter).update(settings)
    return converter.convert()


def bundle_of(folder, tflite, labels):
    folder.mkdir()
    (folder / "model.tflite").write_bytes(tflite)
    return Bundle(folder, labels, (SIDE, SIDE, 3), {})


def strongest_colour():
    """Of the top left quarter of a photo."""
    import tensorflow as tf

    def scores(x):
        return tf.nn.softmax(tf.reduce_mean(x[:, : SIDE // 2, : SIDE // 2], (1, 2)) / 10)

    return converted(scores, (1, SIDE, SIDE, 3))
