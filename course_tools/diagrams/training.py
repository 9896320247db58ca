"""Diagrams of how a model is trained, reused and made smaller."""

from itertools import pairwise

import numpy as np

from course_tools.diagrams.svg import MIDDLE, Drawing, signed


def descent() -> Drawing:
    d = Drawing(
        "Five steps downhill, at three learning rates",
        "The loss, drawn against one weight, is a valley. With too small a learning rate, five "
        "steps creep a little way down. With a good one, they reach the bottom. With too large a "
        "one, each step jumps across the valley and lands higher than before.",
        450,
    )
    cases = [
        (0.04, "blue", "Too small", "It creeps. You\nwould wait a\nlong time."),
        (0.2, "green", "Good", "The steps shrink\nas the slope\nflattens out."),
        (1.04, "orange", "Too large", "It jumps across,\nand lands higher\neach time."),
    ]
    for row, (rate, colour, name, remark) in enumerate(cases):
        floor = 154 + 132 * row
        # The loss is the weight squared, so its gradient is twice the weight.
        start = -0.66 if rate > 1 else -0.95
        weights = start * (1 - 2 * rate) ** np.arange(6)
        valley, steps = (
            [(140 + 100 * w, floor - 6 - 92 * w * w) for w in ws]
            for ws in (np.linspace(-1, 1, 41), weights)
        )
        d.shape((40, floor), *valley, (240, floor), fill="pale-grey")
        d.line(*valley, weight=2)
        for before, after in pairwise(steps):
            (d.arrow if np.hypot(*np.subtract(after, before)) > 20 else d.line)(
                before, after, colour=colour, weight=2
            )
        for step in steps[1:]:
            d.dot(*step, 3.2, colour)
        d.dot(*steps[0], 5.5, "paper", colour)
        d.text(256, floor - 82, name, colour, anchor="start", bold=True)
        d.text(256, floor - 61, remark, size=13, anchor="start")
        d.arrow((30, floor), (30, floor - 88), weight=1)
        d.arrow((30, floor), (246, floor), weight=1)
        d.note(21, floor - 98, "loss")
        d.note(140, floor + 12, "weight")
    d.note(58, 60, "start", "start")
    return d


def quantisation() -> Drawing:
    d = Drawing(
        "Quantisation rounds each weight to a step",
        "Five weights on a number line each move to the nearest of seven marks, 0.3 apart, and "
        "are stored as whole numbers of steps: minus 3, minus 1, 0, 2 and 3. With 8 bits there "
        "are 255 marks, so the moves are tiny, and a weight takes one byte in place of four.",
        380,
    )
    weights = np.array([-0.9, -0.38, 0.07, 0.52, 0.81])
    step = np.abs(weights).max() / 3
    stored = np.round(weights / step)
    d.text(MIDDLE, 58, "the trained weights", "blue", bold=True)
    for y in (100, 160):
        d.line((22, y), (358, y))
    for mark in range(-3, 4):
        x = MIDDLE + 50 * mark
        d.line((x, 100), (x, 154), colour="line", weight=1, dashed=True)
        d.line((x, 153), (x, 167))
        used = mark in stored
        d.text(x, 182, signed(mark), "orange" if used else "grey", bold=used)
    for weight, mark in zip(weights, stored, strict=True):
        x, to = MIDDLE + 50 * weight / step, MIDDLE + 50 * mark
        d.arrow((x, 104), (to, 152), colour="ink")
        d.dot(x, 100, 5.5, "blue")
        d.dot(to, 160, 5.5, "orange")
        d.text(x, 82, signed(weight, ".2f"), size=13)
    d.text(MIDDLE, 206, f"stored as whole steps of {step:.1f}", "orange", bold=True)
    d.note(MIDDLE, 227, f"0.52 is stored as 2, and comes back as 2 × {step:.1f} = {2 * step:.1f}.")
    d.rule(248)
    for y, name, count, colour in ((276, "float32", 4, "blue"), (314, "int8", 1, "orange")):
        d.text(96, y, name, anchor="end", bold=True)
        for byte in range(count):
            d.box(136 + 58 * byte, y, 54, 28, colour, "byte")
    d.text(174, 314, "a quarter of the size", size=13, anchor="start")
    d.note(MIDDLE, 354, "int8 has 255 marks, not 7, so the rounding is tiny.")
    return d


def backbone() -> Drawing:
    d = Drawing(
        "Keep the backbone, train a new head",
        "A photo goes through a pretrained backbone, whose layers find edges, then textures, then "
        "parts. It is frozen, and gives a list of features. Its old head, for 1,000 classes, is "
        "removed. A small new head learns from your photos to turn the features into cat or dog.",
        450,
    )
    d.rect(96, 48, 68, 48, "pale-grey", "grey", radius=5)
    d.shape((113, 74), (114, 54), (126, 63), (134, 63), (146, 54), (147, 74), fill="grey")
    d.dot(130, 76, 17, "grey")
    for x in (123, 137):
        d.dot(x, 73, 2.5, "paper")
    d.shape((127, 80), (133, 80), (130, 84), fill="paper")
    d.text(176, 72, "your photo", anchor="start")
    d.arrow((130, 98), (130, 116))
    d.rect(20, 118, 220, 130, "pale-blue", "blue", radius=9)
    for row, finds in enumerate(["edges", "textures", "parts: ears, eyes"]):
        width = 196 - 30 * row
        d.rect(130 - width / 2, 130 + 37 * row, width, 31, "blue", radius=5)
        d.text(130, 145.5 + 37 * row, finds, "paper")
    d.text(252, 140, "Backbone", "blue", anchor="start", bold=True)
    told = "Already trained,\non a million or\nmore photos.\nFrozen: it does\nnot change."
    d.text(252, 161, told, size=13, anchor="start")
    d.arrow((130, 250), (130, 268))
    for place, shade in enumerate([2, 9, 4, 1, 7, 10, 2, 5, 1, 8]):
        d.add("rect", "blue", x=51 + 16 * place, y=271, width=14, height=20, opacity=shade / 10)
    d.text(218, 281, "features (numbers)", size=13, anchor="start")
    d.arrow((130, 294), (130, 326))
    d.line((130, 306), (304, 306), (304, 328), dashed=True)
    d.box(130, 354, 220, 52, "orange", "New head", "Small. You train only this.")
    d.rect(252, 328, 108, 52, stroke="grey", radius=7, dashed=True)
    d.note(306, 346, "old head:\n1,000 classes")
    d.dot(304, 306, 10, "paper")
    d.text(304, 306, "×", "orange", size=24, bold=True)
    d.note(306, 394, "removed")
    d.arrow((130, 382), (130, 402))
    d.box(130, 420, 130, 32, "green", "cat or dog")
    return d


def data_parallel() -> Drawing:
    d = Drawing(
        "Two workers share each batch",
        "A batch of 64 images is cut in two. Each worker has a copy of the same weights, and "
        "works out a gradient from its own 32 images. The two gradients are averaged, which is "
        "called all-reduce. Both workers take the same step, so their copies stay equal.",
        420,
    )
    d.note(MIDDLE, 54, "one batch of 64 images")
    for number, (x, colour, inward) in enumerate([(104, "blue", 1), (276, "pink", -1)]):
        for image in range(32):
            left = MIDDLE - 80 * (1 - number) + 10 * (image % 8)
            d.rect(left + 1, 68 + 10 * (image // 8), 8, 8, colour, radius=1.5)
        d.arrow((x + 40 * inward, 111), (x, 142), colour=colour)
        d.text(x - 2 * inward, 120, "32", colour, size=13)
        d.box(x, 172, 156, 54, colour, f"Worker {number}", "a copy of the weights")
        d.arrow((x, 201), (x + 36 * inward, 246), colour=colour)
        d.text(x - 26 * inward, 226, f"gradient {number}", colour, size=13)
        d.arrow((x + 36 * inward, 302), (x, 330), colour="orange")
        d.box(x, 352, 156, 38, colour, "take the same step")
    d.box(MIDDLE, 274, 220, 52, "orange", "Average the gradients", "This is called all-reduce.")
    d.note(MIDDLE, 396, "So the copies stay equal, ready for the next batch.")
    return d
