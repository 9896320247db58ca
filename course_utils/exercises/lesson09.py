"""Checks for lesson 09."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def unfreeze_last(answer: Any) -> str:
    import keras
    from keras.layers import BatchNormalization, Dense

    for count in (3, 1):
        stack = [Dense(2), BatchNormalization(), Dense(2), BatchNormalization(), Dense(2)]
        model = keras.Sequential([keras.Input((2,)), *stack])
        model.trainable = False
        answer(model, count)
        early, late = stack[:-count], stack[-count:]
        require(not any(layer.trainable for layer in early), "An early layer is still trainable.")
        require(not stack[3].trainable, "A BatchNorm layer is trainable. Keep them all frozen.")
        require(all(layer.trainable for layer in late[::2]), "A late dense layer is still frozen.")
    return "Remember to compile again after any change to `trainable`."


def really_helped(answer: Any) -> str:
    for fixed, broke, helped in ((5, 2, False), (12, 1, True), (1, 12, False), (30, 20, False)):
        sizes = (fixed, broke, 200, 10)
        before = np.repeat([False, True, True, False], sizes)
        after = np.repeat([True, False, True, False], sizes)
        require(
            bool(answer(before, after)) == helped,
            f"With {fixed} fixed and {broke} broken it should be {helped}: the gain is "
            f"{fixed - broke}, and luck gives up to {2 * np.sqrt(fixed + broke):.1f}.",
        )
    return "Statisticians call this McNemar's test."


def standardise(answer: Any) -> str:
    black, white = np.asarray(answer(np.array([0, 255], np.float32).reshape(1, 1, 2, 1))).ravel()
    require(np.isclose(black, -2, atol=0.01), f"0 became {black:.3g}, not -2. Check the offset.")
    require(
        np.isclose(white, 2.444, atol=0.01), f"255 became {white:.3g}, not 2.44. Check the scale."
    )
    return "That is just what `load_backbone` puts in front of each backbone."
