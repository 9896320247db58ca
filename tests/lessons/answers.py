"""Writes the models that a beginner might hand in, as code."""

SCALE = "layers.Rescaling(1 / 255)"
SMALL_CNN = "layers.Conv2D(8, 5, 2, activation='relu')"


def trained(
    name,
    middle=SMALL_CNN,
    *,
    scale=SCALE,
    last="10, 'softmax'",
    shape=(28, 28, 1),
    optimizer="'adam'",
    fit="x_train, y_train",
):
    """With `fit=None`, it is compiled and never trained."""
    stack = f"keras.Input({shape}), {scale}, {middle}, layers.Flatten(), layers.Dense({last})"
    return (
        f"{name} = keras.Sequential([{stack}])\n"
        f"{name}.compile({optimizer}, 'sparse_categorical_crossentropy')\n"
    ) + (f"{name}.fit({fit}, verbose=0)\n" if fit else "")
