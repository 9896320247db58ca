"""Diagrams of images, and of how a data set is divided."""

import numpy as np

from course_tools.diagrams.svg import MIDDLE, Drawing, grey
from course_utils.data import mnist


def pixels() -> Drawing:
    d = Drawing(
        "An image is a grid of numbers",
        "A handwritten 7 of 28 by 28 pixels. A small square of it is enlarged to show that each "
        "pixel is a number, from 0 for black to 255 for white. A grey image is one such grid, of "
        "shape (28, 28, 1). A colour image is three, for red, green and blue: (28, 28, 3).",
        420,
    )
    seven = mnist.test_set()[0][0, :, :, 0]
    top, left = 7, 17
    d.image(16, 76, 5, seven)
    for (row, column), value in np.ndenumerate(seven[top : top + 6, left : left + 6]):
        x, y = 178 + 31 * column, 53 + 31 * row
        d.rect(x, y, 31, 31, grey(int(value)), "#555", weight=0.5)
        d.text(x + 15.5, y + 15.5, str(value), "#000" if value > 118 else "#fff", size=13)
    x, y = 16 + 5 * left, 76 + 5 * top
    d.rect(x, y, 30, 30, stroke="#e69f00", weight=2)
    d.rect(178, 53, 186, 186, stroke="#e69f00", weight=3)
    d.line((x + 30, y), (178, 53), colour="#e69f00")
    d.line((x + 30, y + 30), (178, 239), colour="#e69f00")
    d.note(86, 255, "28 rows, 28 columns")
    d.note(271, 255, "0 is black, 255 is white")
    d.rule(276)
    d.grid(62, 306, 12, [["pale-grey"] * 4] * 4)
    d.rect(62, 306, 48, 48, stroke="grey")
    for place, (name, colour) in enumerate(
        [("red", "#f08a80"), ("green", "#74cf95"), ("blue", "#7db4f5")]
    ):
        d.grid(187 + 60 * place, 306, 12, [[colour] * 4] * 4)
        d.note(211 + 60 * place, 294, name)
    for x, name, channels in ((86, "Grey: 1 channel", 1), (271, "Colour: 3 channels", 3)):
        d.text(x, 376, name, bold=True)
        d.note(x, 396, f"shape (28, 28, {channels})")
    return d


def splits() -> Drawing:
    d = Drawing(
        "Three sets, three jobs",
        "MNIST's 70,000 digits are cut into three sets. The model learns from the training set of "
        "55,000. You compare models on the validation set of 5,000, change something and train "
        "again. The test set of 10,000 is used once, at the end, for the score that you report.",
        400,
    )
    sets = [
        ("Training", 55_000, "blue", "The model learns from these."),
        ("Validation", 5_000, "orange", "You compare models on these."),
        ("Test", 10_000, "green", "You report the score on these."),
    ]
    x = 16.0
    for row, (name, count, colour, job) in enumerate(sets):
        width = 348 * count / 70_000
        d.rect(x + 1, 50, width - 2, 26, colour, radius=4)
        x += width
        d.box(136, 142 + 104 * row, 240, 58, colour, f"{name} set: {count:,}", job)
    d.note(MIDDLE, 91, "70,000 digits. Each is in one set only.")
    d.arrow((60, 173), (60, 215))
    d.note(70, 194, "a trained model", "start")
    d.arrow((258, 246), (280, 246), (280, 142), (258, 142), colour="orange", weight=2)
    d.text(290, 177, "change\nsomething,\ntry again", "orange", size=13, anchor="start")
    d.arrow((60, 277), (60, 319))
    d.note(70, 298, "the one that you chose", "start")
    d.text(270, 341, "only once,\nat the end", "green", size=13, anchor="start")
    return d


def folds() -> Drawing:
    d = Drawing(
        "Five folds: every photo is scored once",
        "The photos are cut into five parts, called folds. In each of five rounds, a new model "
        "trains on four folds and is scored on the other one. The result is the mean of the five "
        "scores, so every photo counts once, and never for a model that trained on it.",
        335,
    )
    scores = [92, 96, 90, 94, 93]
    d.note(197, 55, "all your photos, cut into five folds")
    d.line((80, 74), (80, 68), (314, 68), (314, 74))
    for row, score in enumerate(scores):
        y = 96 + 38 * row
        d.note(14, y, f"round {row + 1}", "start")
        for column in range(5):
            colour, job = ("orange", "score") if row == column else ("blue", "train")
            x = 77 + 48.5 * column
            d.rect(x, y - 15, 45, 30, colour if row == column else "pale-blue", radius=5)
            d.text(x + 22.5, y, job, "paper" if row == column else colour, size=13)
        d.text(346, y, f"{score}%", "orange", bold=True)
    d.line((326, 270), (366, 270), colour="ink")
    d.text(316, 286, "the mean", anchor="end")
    d.text(346, 286, f"{np.mean(scores):.0f}%", bold=True)
    d.note(MIDDLE, 314, "Each round trains a new model. The scores are examples.")
    return d
