"""Checks for lesson 05."""

from typing import Any

import numpy as np

from course_utils.data import clothes
from course_utils.exercises.checking import require
from course_utils.exercises.models import Underfit, accuracy_of, require_accuracy


def light_on_dark(answer: Any) -> str:
    for paper, ink, corner in ((255, 0, 255), (0, 255, 0), (200, 40, 200), (30, 220, 220)):
        image = np.full((28, 28), paper, np.uint8)
        image[4:24, 12:16], image[0, 0] = ink, corner
        got = np.asarray(answer(image.copy()))
        require(got.shape == image.shape, "Return the whole image.")
        require(got.max() > 1, "Keep the pixels from 0 to 255.")
        if paper > ink:
            require(
                np.array_equal(got, 255 - image),
                f"Paper of {paper} is light: invert it, with `255 - image`.",
            )
        else:
            advice = "Judge by most pixels, not by one: compare `np.median(image)` with 127."
            require(
                np.array_equal(got, image),
                f"A background of {paper} is already dark, so return that image unchanged. "
                + (advice if corner != paper else "Invert only if the background is light."),
            )
    return "The course's framing does this too, with extra care for shadows."


def centre_of_mass(answer: Any) -> str:
    for shape, dots in (
        ((10, 12), {(2, 3): 240, (6, 11): 80}),
        ((28, 28), {(20, 1): 10, (5, 9): 200, (6, 17): 90}),
        ((5, 4), {(0, 3): 1, (4, 0): 4}),
    ):
        ink = np.zeros(shape)
        for place, value in dots.items():
            ink[place] = value
        got = np.asarray(answer(ink), float)
        wanted = np.average(list(dots), axis=0, weights=list(dots.values()))
        where = " and ".join(f"{value} at {place}" for place, value in dots.items())
        require(got.ndim < 2, "That gives whole arrays. Add each one up, with `.sum()`.")
        require(got.shape == (2,), "Return two numbers: the row and the column.")
        require(not np.allclose(got, wanted[::-1]), "The row comes first, then the column.")
        require(
            not np.allclose(got, np.mean(list(dots), axis=0)),
            "That counts all ink equally. Bright pixels weigh more.",
        )
        require(
            np.allclose(got, wanted),
            f"With ink of {where}, it should be ({wanted[0]:.3g}, {wanted[1]:.3g}), not "
            f"({got[0]:.3g}, {got[1]:.3g}). Multiply each position by its ink, add up, and divide "
            "by the total ink.",
        )
    return "Every MNIST digit has this point within half a pixel of (14, 14)."


def turn(answer: Any) -> str:
    require(hasattr(answer, "get_config"), "That is not a Keras layer.")
    bars = np.zeros((200, 28, 28, 1), np.float32)
    bars[:, 13:15, 4:24] = 1
    turned = np.asarray(answer(bars, training=True))[..., 0]
    y, x = np.indices((28, 28)) - 13.5
    slope, length = ((turned * moment).sum((1, 2)) for moment in (2 * x * y, x * x - y * y))
    angles = np.degrees(np.arctan2(slope, length)) / 2
    most = np.abs(angles).max()
    require(most > 8, f"It turns digits by only {most:.0f} degrees at most.")
    require(
        most < 22, f"It turns digits by {most:.0f} degrees or more. A factor of 1 is a whole turn."
    )
    require(angles.min() < -4 and angles.max() > 4, "It should turn digits both ways.")
    corners = np.asarray(answer(np.ones_like(bars), training=True))[:, 0, 0]
    require(
        corners.min() < 0.1, "The corners are filled with copied ink, not black. Set `fill_mode`."
    )
    return "Put such a layer at the start of a model, and `fit` uses it while `predict` does not."


def robust(answer: Any) -> str:
    images, labels = clothes.held_out()
    in_use = clothes.carelessly_placed((images, labels))
    try:
        accuracy = require_accuracy(answer, in_use, in_use, 0.73)
    except Underfit as shortfall:
        neat = accuracy_of(answer, images, labels)
        for name, changed in (("mirrored", images[:, :, ::-1]), ("moved", np.roll(images, 3, 2))):
            share = accuracy_of(answer, changed, labels)
            require(
                share > neat - 0.08,
                f"{shortfall.score} It gets {neat:.0%} of neat pictures right, but {share:.0%} "
                f"when they are {name}. Which augmentation layer would prepare it for that?",
            )
        raise
    return f"{accuracy:.1%} on pictures as they are in use, from neat training pictures alone."
