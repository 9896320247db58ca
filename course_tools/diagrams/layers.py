"""Diagrams of what a layer does. Every number in them is calculated here."""

from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from course_tools.diagrams.svg import MIDDLE, Drawing, signed
from course_utils.data import mnist


def dense_unit() -> Drawing:
    d = Drawing(
        "One unit: multiply, then add up",
        "The inputs 1, 0.5 and 0 are multiplied by the weights 2, minus 1 and 3. The unit adds the "
        "three products and a bias of 0.5, which gives the score 2. Training changes the weights "
        "and the bias.",
        345,
    )
    inputs, weights, bias = np.array([1, 0.5, 0]), np.array([2, -1, 3]), 0.5
    for x, name, colour in ((40, "inputs", "blue"), (116, "weights", "orange")):
        d.text(x, 60, name, colour, bold=True)
    for row, (value, weight) in enumerate(zip(inputs, weights, strict=True)):
        y = 100 + 58 * row
        d.arrow((60, y), (186, y), (226, 158 + 16 * (row - 1)))
        d.dot(40, y, 21, "pale-blue", "blue")
        d.text(40, y, f"{value:.1f}")
        d.box(116, y, 52, 30, "orange", f"× {signed(weight)}")
        d.text(167, y - 12, signed(value * weight, ".1f"))
    d.dot(250, 158, 25, "pale-grey", "grey")
    d.text(250, 158, "add", bold=True)
    d.text(250, 60, "bias", "orange", bold=True)
    d.box(250, 90, 52, 30, "orange", f"+ {bias}")
    d.arrow((250, 106), (250, 132))
    d.arrow((276, 158), (308, 158))
    d.text(336, 124, "score", "green", bold=True)
    d.box(336, 158, 54, 38, "green", f"{inputs @ weights + bias:.1f}")
    terms = [f"{x:.1f} × {signed(w)}" for x, w in zip(inputs, weights, strict=True)]
    d.rect(16, 252, 348, 32, "pale-grey", radius=7)
    d.text(MIDDLE, 268, f"({') + ('.join(terms)}) + {bias} = {inputs @ weights + bias:.1f}")
    d.note(MIDDLE, 304, "Training changes the orange numbers.\nFor a digit, a unit has 784 inputs.")
    return d


def softmax() -> Drawing:
    d = Drawing(
        "Softmax turns scores into probabilities",
        "Three classes have the scores 1.5, 0.5 and minus 1. The exp function makes them all "
        "positive: 4.48, 1.65 and 0.37. Dividing by their sum, 6.50, gives the probabilities 69%, "
        "25% and 6%, which add up to 100%.",
        330,
    )
    scores = np.array([1.5, 0.5, -1])
    raised = np.exp(scores)
    shares = raised / raised.sum()
    columns = [
        (64, "scores", "any numbers", "blue", scores * 36, [signed(s, ".1f") for s in scores]),
        (190, "all positive", f"sum: {raised.sum():.2f}", "orange", raised * 20,
         [f"{r:.2f}" for r in raised]),
        (316, "probabilities", "sum: 100%", "green", shares * 130, [f"{s:.0%}" for s in shares]),
    ]  # fmt: skip
    for x, name, remark, colour, heights, labels in columns:
        for place, height, label, digit in zip((-34, 0, 34), heights, labels, "714", strict=True):
            d.rect(x + place - 12, 205 - max(height, 0), 24, abs(height), colour, radius=2)
            d.text(x + place, 194 - max(height, 0), label, size=13)
            d.note(x + place, 254, f"“{digit}”")
        d.line((x - 51, 205), (x + 51, 205))
        d.text(x, 284, name, colour, bold=True)
        d.note(x, 304, remark)
    for x, step in ((112, "1. take exp"), (253, "2. divide by the sum")):
        d.text(x, 60, step, size=13, bold=True)
        d.arrow((x - 34, 76), (x + 34, 76), weight=2)
    return d


def _window_steps(d: Drawing, x: float, name: str, stride: int, padding: int) -> None:
    """The window's first place, its second, and the size of the result."""
    side, cell = 5 + 2 * padding, 13
    left, top = x - side * cell / 2, 384 - side * cell / 2
    inside = np.pad(np.ones((5, 5), bool), padding)
    d.grid(left, top, cell, np.where(inside, "pale-blue", "paper").tolist())
    for row, column in np.argwhere(~inside):
        d.text(left + (column + 0.5) * cell, top + (row + 0.5) * cell, "0", "grey", size=9)
    d.rect(left + stride * cell, top, 3 * cell, 3 * cell, stroke="orange", dashed=True)
    d.rect(left, top, 3 * cell, 3 * cell, stroke="orange", weight=2.5)
    d.arrow((left, top - 8), (left + stride * cell, top - 8), colour="orange")
    size = (side - 3) // stride + 1
    d.text(x, 312, name, size=13, bold=True)
    d.text(x, 445, f"map: {size} × {size}", "green", size=13)


def convolution() -> Drawing:
    d = Drawing(
        "A convolution slides a filter over an image",
        "A 3 by 3 window lies on a 5 by 5 image. Its nine pixels are multiplied by the filter's "
        "nine weights, and the products add up to 3: one number of the feature map. With stride "
        "1 the window moves one pixel at a time, and the map is 3 by 3. With stride 2 it moves "
        "two, and the map is 2 by 2. Padding adds a border of zeros, so the map stays 5 by 5.",
        468,
    )
    image = np.array([[0] * 5, [0] * 5, [1, 1, 1, 1, 0], [0, 0, 0, 1, 0], [0, 0, 1, 0, 0]])
    weights = np.array([[-1] * 3, [0] * 3, [1] * 3])
    products = sliding_window_view(image, (3, 3)) * weights
    sums = products.sum((2, 3))
    d.grid(16, 70, 24, np.where(image, "pale-blue", "paper").tolist(), image)
    d.rect(16, 70, 72, 72, stroke="orange", weight=3)
    d.grid(166, 70, 24, [["pale-orange"] * 3] * 3, weights)
    d.grid(292, 70, 24, [["pale-green", "paper", "paper"], *[["paper"] * 3] * 2], sums)
    d.rect(292, 70, 24, 24, stroke="green", weight=3)
    d.text(76, 56, "image", "blue", bold=True)
    d.text(202, 56, "filter", "orange", bold=True)
    d.text(324, 56, "feature map", "green", bold=True)
    d.text(151, 106, "×", size=20)
    d.arrow((202, 146), (202, 184))
    d.note(209, 163, "multiply", "start")
    d.grid(166, 188, 24, [["pale-grey"] * 3] * 3, products[0, 0])
    d.arrow((242, 224), (272, 224), (272, 82), (289, 82), colour="green", weight=2)
    d.text(282, 206, f"add up all\nnine: {sums[0, 0]}", "green", anchor="start", bold=True)
    d.note(202, 273, "products")
    d.note(76, 210, "Then move the\nwindow, and\ndo it again.")
    d.rule(292)
    _window_steps(d, 64, "stride 1", 1, 0)
    _window_steps(d, 178, "stride 2", 2, 0)
    _window_steps(d, 302, 'padding "same"', 1, 1)
    return d


def pooling() -> Drawing:
    d = Drawing(
        "Max pooling keeps the largest of each block",
        "A 4 by 4 feature map is cut into four blocks of 2 by 2. Only the largest number of each "
        "is kept: 9, 3, 4 and 7. The result is 2 by 2, half as high and half as wide.",
        275,
    )
    values = np.array([[1, 9, 0, 2], [5, 6, 3, 1], [0, 2, 7, 5], [4, 1, 2, 0]])
    colours = np.array([["blue", "orange"], ["green", "pink"]])
    pale = np.char.add("pale-", colours)
    largest = values.reshape(2, 2, 2, 2).max((1, 3))
    d.grid(24, 54, 38, pale.repeat(2, 0).repeat(2, 1).tolist(), values)
    d.grid(276, 92, 38, pale.tolist(), largest)
    for row, column in np.argwhere(values == largest.repeat(2, 0).repeat(2, 1)):
        colour = colours[row // 2, column // 2]
        d.dot(43 + 38 * column, 73 + 38 * row, 14, "", colour)
        d.dot(295 + 38 * (column // 2), 111 + 38 * (row // 2), 14, "", colour)
    d.arrow((188, 130), (264, 130), weight=2)
    d.text(224, 114, "largest", size=13, bold=True)
    d.text(100, 222, "4 × 4", bold=True)
    d.text(314, 184, "2 × 2", bold=True)
    d.note(MIDDLE, 252, "It keeps what was found, and forgets exactly where.")
    return d


def residual() -> Drawing:
    d = Drawing(
        "A residual block learns only a change",
        "The input x goes two ways. One way passes through two convolutions, which work out a "
        "change. The other is a shortcut that leaves x as it is. The two are added, so the output "
        "is x plus the change. If the change is zero, the block passes x on as it is.",
        400,
    )
    d.box(130, 68, 130, 32, "grey", "input: x")
    for top, end in ((85, 122), (158, 178), (214, 258), (292, 316)):
        d.arrow((130, top), (130, end))
    d.box(130, 140, 170, 34, "blue", "convolution, ReLU")
    d.box(130, 196, 170, 34, "blue", "convolution")
    d.text(120, 235, "the change", "blue", size=13, anchor="end")
    d.arrow((130, 101), (252, 101), (252, 275), (148, 275), colour="orange", weight=3)
    d.dot(130, 101, 4, "orange")
    d.text(264, 170, "shortcut", "orange", anchor="start", bold=True)
    d.text(264, 190, "carries x past,\nunchanged", size=13, anchor="start")
    d.dot(130, 275, 16, "pale-green", "green")
    d.text(130, 275, "+", "green", size=22, bold=True)
    d.box(130, 334, 200, 34, "green", "output: x + the change")
    d.note(MIDDLE, 376, "If the change is 0, the block passes x on as it is.")
    return d


def columns() -> Drawing:
    d = Drawing(
        "Read each column, then tidy up",
        "A strip with the handwritten number 422 is cut into ten narrow columns. For each, the "
        "network gives a digit or a blank: blank, 4, 4, blank, blank, 2, blank, 2, 2, blank. "
        "Merging the repeats leaves blank, 4, blank, 2, blank, 2, blank. Dropping the blanks "
        "leaves 422. The blank between the two 2s is what keeps them from being merged.",
        462,
    )
    answers, colours = "_44__2_22_", {"_": "grey", "4": "blue", "2": "orange"}
    images, labels = mnist.test_set()
    strip = np.zeros((32, 80), np.uint8)
    for left, digit, which in ((2, 4, 0), (29, 2, 0), (50, 2, 1)):
        strip[2:30, left : left + 28] |= images[labels == digit][which, :, :, 0]
    d.image(30, 48, 4, strip)
    for column in range(1, len(answers)):
        d.line((30 + 32 * column, 48), (30 + 32 * column, 176), colour="#6b7684", weight=1)

    def row(y: float, step: str, cells: list[tuple[str, int, int]]) -> None:
        d.arrow((46, y - 48), (46, y - 19))
        d.text(60, y - 34, step, size=13, anchor="start", bold=True)
        for answer, first, count in cells:
            d.box(30 + 32 * first + 16 * count, y, 32 * count - 4, 30, colours[answer], answer)

    runs = [list(run) for _, run in groupby(range(len(answers)), answers.__getitem__)]
    merged = [(answers[run[0]], run[0], len(run)) for run in runs]
    digits = [cell for cell in merged if cell[0].isdigit()]
    row(
        228,
        "1. each column gives a digit or a blank (_)",
        [(a, i, 1) for i, a in enumerate(answers)],
    )
    row(296, "2. merge the repeats", merged)
    row(364, "3. drop the blanks", digits)
    d.text(
        MIDDLE, 408, f"It reads {''.join(cell[0] for cell in digits)}", "green", size=18, bold=True
    )
    d.note(MIDDLE, 438, "The blank between the 2s keeps them from merging.")
    return d
