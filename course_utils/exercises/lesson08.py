"""Checks for lesson 08."""

from typing import Any

import numpy as np

from course_utils.data import hand_signs
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.models import (
    accuracy_of,
    outputs_of,
    require_accuracy,
    require_classifier,
    require_model,
    require_scaled_once,
)

MARK = 0.77


def pool(answer: Any) -> str:
    for shape in ((2, 3, 4, 5), (1, 7, 7, 6), (3, 2, 2, 1)):
        grids = np.random.default_rng(0).random(shape)
        got, wanted = np.asarray(answer(grids.copy())), grids.mean(axis=(1, 2))
        require(
            got.shape == wanted.shape, f"{shape} should become {wanted.shape}, not {got.shape}."
        )
        require(np.allclose(got, wanted), "The shape is right. Now take the mean of each map.")
    return "That is all that `GlobalAveragePooling2D` does. It has no parameters."


def nearest(answer: Any) -> str:
    rng = np.random.default_rng(0)
    cases = [(rng.normal(size=(9 + n, 3 + n % 4)), rng.normal(size=3 + n % 4)) for n in range(40)]
    got = [answer(features.copy(), new.copy()) for features, new in cases]
    require(all(np.ndim(one) == 0 for one in got), "Return the row's position, as one number.")
    require(
        all(one == int(one) for one in got),
        "That is a distance. Return the position of the smallest one, with `argmin`.",
    )
    gaps = [features - new for features, new in cases]
    if got == [(gap**2).sum(axis=1).argmin() for gap in gaps]:
        return "Give a new photo its nearest neighbour's label, and you have a classifier."

    slips = {
        "That is the farthest row. Use `argmin`.": lambda gap: (gap**2).sum(axis=1).argmax(),
        "Differences below zero count too: square them.": lambda gap: gap.sum(axis=1).argmin(),
        "Square each difference before you add them up.": lambda gap: (gap.sum(1) ** 2).argmin(),
        "Square the differences instead of using `abs`.": lambda gap: abs(gap).sum(axis=1).argmin(),
        "That uses one column. Add up over all of them.": lambda gap: abs(gap[:, 0]).argmin(),
        "That compares columns, not rows. Use `axis=1`.": lambda gap: (gap**2).sum(0).argmin(),
        "It is always 0, as the distances were added into one. Use `axis=1`.": lambda gap: 0,
    }
    for message, slip in slips.items():
        require(got != [slip(gap) for gap in gaps], message)
    raise Wrong("That is not always the nearest row. Its distance must use every feature.")


def flower_head(answer: Any) -> str:
    require_classifier(answer, (1280,), 5)
    return f"{answer.count_params():,} parameters to train, instead of millions."


def sign_head(extractor: Any, head: Any) -> str:
    require_model(extractor)
    require_model(head)
    takes, gives = extractor.input_shape[1:], extractor.output_shape[1:]
    require(takes == (64, 64, 3), f"The extractor takes {takes}, and should take (64, 64, 3).")
    require(
        len(gives) == 1,
        f"The extractor gives {gives}, and should give one row. End it with `Flatten` or pooling.",
    )
    require(
        extractor.non_trainable_weights and not extractor.trainable_weights,
        "The extractor should hold the frozen backbone, and nothing that can be trained.",
    )
    require_scaled_once(extractor)
    require(
        head.input_shape[1:] == gives,
        f"The head takes {head.input_shape[1:]}, but the extractor gives {gives}.",
    )
    (seen, seen_labels), _ = hand_signs.train_and_validation(64)
    seen, seen_labels = seen[:100], seen_labels[:100]
    training = outputs_of(extractor, seen), seen_labels
    if head.compiled and int(head.optimizer.iterations) and head.output_shape[-1] == 10:
        # Divided photos all look black to the backbone, so such a head has learned nothing.
        require(
            accuracy_of(head, *training) > 0.25,
            "The head only guesses, even on its training photos. Were the pixels scaled twice? The "
            "backbone scales them, so do not divide by 255. If you did not, check that features "
            "and labels are in the same order, and train for longer at Adam's usual rate.",
        )
    images, labels = hand_signs.held_out(64)
    advice = "Keep the whole grid with `Flatten`, use all 600 photos, and train for 20 epochs."
    held_out = outputs_of(extractor, images), labels
    accuracy = require_accuracy(head, training, held_out, MARK, advice, advice)
    return f"{accuracy:.1%} right, and the backbone did not change. Lesson 09 lets it learn too."
