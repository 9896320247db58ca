"""Checks for lesson 05."""

from typing import Any

import numpy as np

from course_utils.exercises.checking import require


def light_on_dark(answer: Any) -> str:
    for paper, ink, corner in ((255, 0, 255), (0, 255, 0), (200, 40, 200), (30, 220, 220)):
        image = np.full((28, 28), paper, np.uint8)
        image[4:24, 12:16], image[0, 0] = ink, corner
        got = np.asarray(answer(image.copy()))
        require(got.shape == image.shape, "Return the whole image.")
        if paper > ink:
            require(np.array_equal(got, 255 - image), f"Paper of {paper} is light: invert it.")
        else:
            require(
                np.array_equal(got, image),
                f"A background of {paper} is already dark. Judge by most pixels, not by one.",
            )
    return "The course's framing does this too, with extra care for shadows."


def centre_of_mass(answer: Any) -> str:
    ink = np.zeros((10, 12))
    ink[2, 3], ink[6, 11] = 240, 80
    got = np.asarray(answer(ink), float)
    require(got.shape == (2,), "Return two numbers: the row and the column.")
    require(not np.allclose(got, (5, 3)), "The row comes first, then the column.")
    require(not np.allclose(got, (4, 7)), "That counts all ink alike. Bright pixels weigh more.")
    require(np.allclose(got, (3, 5)), f"It should be (3, 5), not {got}. Divide by the total ink.")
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
    require(most < 22, f"It turns digits by {most:.0f} degrees or more. 1 means a whole turn.")
    require(angles.min() < -4 and angles.max() > 4, "It should turn digits both ways.")
    corners = np.asarray(answer(np.ones_like(bars), training=True))[:, 0, 0]
    require(corners.min() < 0.1, "The corners are filled with copied ink, not black.")
    return "Put such a layer at the start of a model, and `fit` uses it while `predict` does not."
