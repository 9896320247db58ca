"""Checks for lesson 09."""

from typing import Any

import numpy as np

from course_utils.backbones import load_backbone
from course_utils.data import mnist
from course_utils.exercises.checking import require
from course_utils.exercises.models import require_accuracy, require_classifier, require_scaled_once

MARK = 0.82


def unfreeze_last(answer: Any) -> str:
    import keras
    from keras.layers import BatchNormalization, Dense

    for kinds, count in (("DBDBD", 3), ("DDDD", 1), ("BDDBDDB", 5), ("DBD", 3), ("DDBD", 2)):
        stack = [Dense(2) if kind == "D" else BatchNormalization() for kind in kinds]
        model = keras.Sequential([keras.Input((2,)), *stack])
        model.trainable = False
        answer(model, count)
        case = f"With {len(stack)} layers and a count of {count},"
        early, late = stack[:-count], stack[-count:]
        require(not any(x.trainable for x in early), f"{case} an early layer is still trainable.")
        for layer in late:
            if isinstance(layer, BatchNormalization):
                require(
                    not layer.trainable, "A BatchNorm layer is trainable. Keep them all frozen."
                )
            else:
                require(layer.trainable, f"{case} a late dense layer is still frozen.")
        require(model.trainable, "The model itself is frozen. Keep `model.trainable = True` first.")
    return "Remember to compile again after any change to `trainable`."


def really_helped(answer: Any) -> str:
    cases = [(5, 2), (12, 1), (1, 12), (30, 20), (5, 0), (3, 0), (0, 0), (70, 45), (60, 42)]
    for fixed, broke in cases:
        sizes = (fixed, broke, 200, 10)
        order = np.random.default_rng(0).permutation(sum(sizes))
        before = np.repeat([False, True, True, False], sizes)[order]
        after = np.repeat([True, False, True, False], sizes)[order]
        got, luck = answer(before, after), 2 * np.sqrt(fixed + broke)
        require(np.ndim(got) == 0 and got in (True, False), "Return one `True` or `False`.")
        require(
            got == (fixed - broke > luck),
            f"With {fixed} fixed and {broke} broken it should be {not got}: the gain is "
            f"{fixed - broke}, and luck gives up to {luck:.1f}.",
        )
    return "Statisticians call this McNemar's test."


def standardise(answer: Any) -> str:
    require(callable(answer), "Give the layer itself, such as `layers.Rescaling(...)`.")
    pixels = np.array([0, 1, 60, 128, 200, 255], np.float32)
    wanted = (pixels / 255 - 0.45) / 0.225
    # One value at a time, so that standardising by a picture's own range cannot pass.
    got = np.array([np.mean(answer(np.full((1, 2, 2, 3), pixel))) for pixel in pixels])
    apart = got[-1] - got[0]
    require(
        np.isclose(apart, wanted[-1] - wanted[0], atol=0.01),
        f"0 and 255 end up {apart:.3g} apart, and should be 4.44 apart. Check the scale.",
    )
    require(abs(got[0] + 2) < 0.01, f"0 became {got[0]:.3g}, not -2. Check the offset.")
    require(np.allclose(got, wanted, atol=0.02), "Black and white are right, but greys are not.")
    return "That is just what `load_backbone` puts in front of each backbone."


def _kernels_and_averages(model: Any) -> tuple[list[Any], list[Any]]:
    kernels = [weights.numpy() for weights in model.weights if len(weights.shape) == 4]
    return kernels, [weights.numpy() for weights in model.weights if weights.name == "moving_mean"]


def fine_tune(model: Any) -> str:
    require_classifier(model, (28, 28, 3), 10)
    kernels, averages = _kernels_and_averages(model)
    first_kernels, first_averages = _kernels_and_averages(load_backbone("resnet-18", 28))
    pairs = list(zip(kernels, first_kernels, strict=False))  # a head may add its own after these
    require(
        len(pairs) == len(first_kernels) and all(new.shape == old.shape for new, old in pairs),
        "The model should begin with `digit_backbone`.",
    )
    require_scaled_once(model)
    require(
        model.compiled and int(model.optimizer.iterations),
        "It was not trained after its last `compile`: call `fit` before the check.",
    )
    require(
        all(map(np.array_equal, averages, first_averages)),
        "BatchNorm's averages have changed. Freeze every BatchNorm layer after you unfreeze the "
        "backbone, and start again from a fresh backbone.",
    )
    require(
        not all(np.array_equal(new, old) for new, old in pairs),
        "The backbone's weights have not changed. Unfreeze it, then `compile` again, then `fit`.",
    )
    (seen, seen_labels), (images, labels) = mnist.train_and_validation()
    training = seen[:500].repeat(3, axis=3), seen_labels[:500]
    held_out = images[-1_000:].repeat(3, axis=3), labels[-1_000:]
    advice = "Train the head first. Then fine-tune for three epochs, at a rate of about 0.0003."
    accuracy = require_accuracy(model, training, held_out, MARK, advice, advice)
    return f"{accuracy:.1%} right. The backbone learned, and BatchNorm's averages are as they were."
