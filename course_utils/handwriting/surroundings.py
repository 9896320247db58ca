"""Puts a line of writing on a sheet, with what real pictures have round it."""

import numpy as np
from numpy.typing import NDArray

from course_utils.handwriting.chance import one_of
from course_utils.handwriting.paper import Sheet
from course_utils.handwriting.writer import Box, Line, Writer


def around(boxes: list[Box]) -> Box:
    return np.array([np.min(boxes, (0, 1)), np.max(boxes, (0, 1))])


def write(sheet: Sheet, line: Line, corner: Box, scale: float, strength: float = 1) -> list[Box]:
    """Draw a line with its top left at `corner`, and give the box of each mark."""
    shift = corner - line.box()[0] * scale
    fade = one_of(sheet.rng, [0, sheet.rng.uniform(0, 0.75)])
    points = np.concatenate(line.marks + line.extras) * scale + shift
    sheet.draw(points, line.pen * scale, strength, fade)
    return [line.box(mark) * scale + shift for mark in line.marks]


def enclose(sheet: Sheet, boxes: list[Box], thickest: float = 0.045) -> None:
    """Underline a number, or put it or each of its digits in a box or a circle."""
    rng = sheet.rng
    whole = around(boxes)
    pitch = np.diff([box.mean(0)[0] for box in boxes]).min(initial=1e3)
    apart = pitch > 1.15 * sheet.size
    kind, room = (
        one_of(rng, ["line", "box", "circle"], p=[0.25, 0.3, 0.45]),
        rng.uniform(0.1, 0.6, 2),
    )
    room *= sheet.size
    pen, strength = sheet.size * rng.uniform(0.01, thickest), rng.uniform(0.5, 1)
    angles = np.linspace(0, 2 * np.pi, int(24 * (np.ptp(whole, axis=0) + room).sum() / 3))
    ring = np.stack([np.cos(angles), np.sin(angles)], 1)
    for box in boxes if apart and kind != "line" else [whole]:
        half = np.ptp(box, axis=0) / 2 + room
        half[0] = max(half[0], rng.choice([0.8, 1]) * half[1])
        half[0] = min(half[0], pitch / 2) if apart else half[0]
        if kind == "circle":
            outline = ring * half * rng.uniform(1.1, 1.3)
        elif kind == "box":
            outline = ring / np.abs(ring).max(1, keepdims=True) * half
        else:
            outline = ring * (half[0], 0) + (0, half[1] - room[1] * rng.uniform(0.3, 1))
        tilt = np.eye(2) + rng.normal(0, 0.02, (2, 2))
        sheet.draw(outline @ tilt + box.mean(0) + rng.normal(0, 0.15, 2) * room, pen, strength)


def _clutter(sheet: Sheet, writer: Writer, box: Box) -> None:
    """Ruled lines near the writing in `box`, specks, and writing from the back of the sheet."""
    rng, size = sheet.rng, sheet.size
    tilt = rng.normal(0, 0.025)
    if rng.random() < 0.4:
        below = box[1] + (0, size * rng.uniform(-0.25, 0.25))
        if size > 30 or sheet.extent[1] < 50:  # one line of writing fills the picture
            every = float(np.ptp(box[:, 1])) + size * rng.uniform(0.1, 1)
        else:
            every = size * rng.uniform(1.3, 2.5)
        sheet.rule(below, tilt, rng.uniform(0.2, 1.1), one_of(rng, [every, 1e4]))
    if rng.random() < 0.15:
        side = rng.integers(2)
        beside = box[side] + ((2 * side - 1) * size * rng.uniform(0.1, 0.6), 0)
        sheet.rule(beside, tilt + np.pi / 2, rng.uniform(0.2, 1))
    if rng.random() < 0.1:  # squared paper
        every, strength = max(size * rng.uniform(0.4, 1.5), 5), rng.uniform(0.1, 0.5)
        for angle in (tilt, tilt + np.pi / 2):
            sheet.rule(rng.uniform(0, sheet.extent), angle, strength, every)
    if rng.random() < 0.2:
        specks = rng.uniform(0, sheet.extent, (rng.integers(1, 6), 2))
        sheet.draw(specks, size * rng.uniform(0.01, 0.04), rng.uniform(0.2, 0.9))
    if rng.random() < 0.12:
        corner = rng.uniform(-0.2, 0.9, 2) * sheet.extent
        write(sheet, writer.word(5), corner, size * rng.uniform(0.5, 1.2), rng.uniform(0.04, 0.2))


def finish(sheet: Sheet, writer: Writer, box: Box, room: Box) -> NDArray[np.int16]:
    """Paper under the writing in `box`, maybe a table or a window's bars, and -1 outside `room`."""
    rng = sheet.rng
    plain = rng.random() < 0.35
    if not plain or rng.random() < 0.15:
        _clutter(sheet, writer, box)
    shades = sheet.on_paper(plain)
    if rng.random() < 0.2:
        beyond = sheet.photo() * rng.random() if rng.random() < 0.3 else rng.random() ** 2
        for side in rng.choice(4, rng.integers(1, 5), replace=False):  # below, left, above, right
            corner, out = (1, 0, 0, 1)[side], (1, -1, -1, 1)[side]
            near = box[corner] + out * 0.12 * sheet.size
            through = near + (room[corner] - near) * rng.uniform(0, 1) ** 0.5
            through[side % 2] = box.mean(0)[side % 2]
            angle = side * np.pi / 2 + (0 if plain else rng.normal(0, 0.03))
            edge = sheet.edge(through, angle)
            if (out * (room[corner] - near))[1 - side % 2] > 0:
                shades = np.where(edge, np.float32(beyond), shades)
    return within(sheet.photograph(shades, plain), room)


def within(pixels: NDArray[np.int16], room: Box) -> NDArray[np.int16]:
    (left, top), (right, bottom) = np.round(room).clip(0).astype(int)
    pixels[:top], pixels[bottom:], pixels[:, :left], pixels[:, right:] = -1, -1, -1, -1
    return pixels
