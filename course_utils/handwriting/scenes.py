"""Makes up the pictures on which lesson 13 trains: strips with one number, and whole pages.

Both are grey from 0 to 255, with -1 beyond the edge of the picture, as export/numbers.py cuts them.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from course_utils.data.arrays import Labelled
from course_utils.export.numbers import ALPHABET, MARGIN, STRIP_HEIGHT, WRITING_HEIGHT
from course_utils.handwriting.chance import one_of
from course_utils.handwriting.finding import CELL, USUAL_SIZE
from course_utils.handwriting.paper import Sheet, open_photos
from course_utils.handwriting.surroundings import around, enclose, finish, within, write
from course_utils.handwriting.writer import Box, Line, Writer

STRIP_WIDTH = 128
MOST_CHARACTERS = 10
TALLEST = 110  # in pixels: the finder cannot see a much larger mark whole

Page = tuple[NDArray[np.int16], list[Box]]


def _strip(writer: Writer) -> tuple[NDArray[np.int16], str]:
    rng, kind = writer.rng, writer.rng.random()
    if kind < 0.06:
        sheet = Sheet(STRIP_HEIGHT, STRIP_WIDTH, WRITING_HEIGHT, writer)
        room = np.array([(0, 0), (30 + (STRIP_WIDTH - 30) * rng.random() ** 2, STRIP_HEIGHT)])
        return within(sheet.photograph(sheet.photo(), False), room), ""
    length = one_of(rng, [1, 2, 3, 4, 5, 6, 7], p=[0.17, 0.06, 0.1, 0.2, 0.22, 0.15, 0.1])
    while True:  # until the line fits
        if kind < 0.17:
            line = writer.doodle()
        else:
            line = writer.word(length + 1) if kind < 0.21 else writer.number(length)
        scale = WRITING_HEIGHT / line.size[1] * np.exp(rng.normal(-0.02, 0.07))
        scale *= rng.uniform(0.6, 1) if length == 1 and rng.random() < 0.15 else 1  # a loose box
        size, left = line.size * scale, MARGIN * rng.uniform(0.6, 1.3)
        if left + size[0] < STRIP_WIDTH - 3:
            break
        length = max(length - 1, 1)
    sheet = Sheet(STRIP_HEIGHT, STRIP_WIDTH, min(scale, WRITING_HEIGHT), writer)
    corner = np.array([left, (STRIP_HEIGHT - size[1]) / 2 + rng.normal(0, 1.1)])
    boxes, box = write(sheet, line, corner, scale), np.array([corner, corner + size])
    if line.text and rng.random() < (0.3 if length == 1 else 0.08):
        enclose(sheet, boxes)
    for side in (-1, 1):
        if rng.random() < 0.06:  # the next line
            other = writer.number(length)
            down = rng.uniform(0, 4) + (size[1] if side > 0 else other.size[1] * scale)
            write(sheet, other, np.add(corner, (rng.normal(0, 8), side * down)), scale)
    room = np.array([(0, 0), (box[1, 0] + MARGIN * rng.uniform(0.6, 1.3), STRIP_HEIGHT)])
    if rng.random() < 0.5:  # a close crop
        close = box + rng.uniform(-1, (14, 7), (2, 2)) * [[-1], [1]]
        room = np.array([close[0], np.minimum(close[1], room[1])])
    return finish(sheet, writer, box, room), line.text


def make_strips(
    count: int, digits: Labelled, seed: int, photos: Sequence[Path] = ()
) -> tuple[NDArray[np.int16], list[str]]:
    """Strips, (count, 32, 128, 1), and what each says.

    `digits` are MNIST's, to write with. `photos` are more examples of things that are no digit.
    """
    writer = Writer(digits, open_photos(photos), seed)
    strips, texts = np.empty((count, STRIP_HEIGHT, STRIP_WIDTH, 1), np.int16), []
    for strip in strips:
        strip[..., 0], text = _strip(writer)
        texts.append(text)
    return strips, texts


def encode(texts: list[str]) -> NDArray[np.int32]:
    """Each character's place in ALPHABET, filled up with zeros."""
    rows = [text.ljust(MOST_CHARACTERS, ALPHABET[0]) for text in texts]
    return np.array([list(map(ALPHABET.index, row)) for row in rows], np.int32)


def _centred(shape: NDArray[np.floating], side: int) -> Box:
    return np.array([side - shape, side + shape]) / 2


def _room(rng: np.random.Generator, side: int) -> Box:
    """Where a square, wide or narrow picture lies when it is fitted into the page."""
    shape = np.full(2, float(side))
    shape[0 if rng.random() < 0.22 else 1] *= min(rng.uniform(0.2, 1.7), 1)
    return _centred(shape, side)


def _place(sheet: Sheet, line: Line, room: Box) -> list[Box]:
    """Write one line somewhere in `room`, smaller than the sheet's writing if it must be."""
    shape = room[1] - room[0]
    scale = min(sheet.size, *shape * 1.02 / line.size)
    corner = room[0] + (shape - line.size * scale) * sheet.rng.beta(2, 2, 2)
    return write(sheet, line, corner, scale)


def _snapshot(writer: Writer, side: int, room: Box) -> Page:
    sheet = Sheet(side, side, np.exp(writer.rng.uniform(1.6, 3.6)), writer)
    return within(sheet.photograph(sheet.photo(), False), room), []


def _blank(writer: Writer, side: int, room: Box) -> Page:
    """Nothing, or a few taps of the pen."""
    rng = writer.rng
    sheet = Sheet(side, side, np.exp(rng.uniform(1.6, 4)), writer)
    sheet.draw(rng.uniform(room[0], room[1], (rng.integers(4), 2)), np.exp(rng.uniform(-0.5, 2)))
    return finish(sheet, writer, np.sort(rng.uniform(room[0], room[1], (2, 2)), 0), room), []


def _alone(writer: Writer, side: int, room: Box) -> Page:
    """One digit or doodle."""
    rng, most = writer.rng, min(*room[1] - room[0], TALLEST)
    sheet = Sheet(side, side, max(most * min(rng.uniform(0.15, 1.15), 1), 5), writer)
    boxes = _place(sheet, writer.doodle() if rng.random() < 0.27 else writer.number(1), room)
    return finish(sheet, writer, around(boxes), room), boxes


def _framed(writer: Writer, side: int, room: Box) -> Page:
    """A digit or a short number that is underlined, or in a box or a circle."""
    rng = writer.rng
    sheet = Sheet(side, side, max(min(room[1] - room[0]) * rng.uniform(0.15, 0.55), 6), writer)
    boxes = _place(sheet, writer.number(one_of(rng, [1, 1, 1, 1, 2, 3])), room)
    enclose(sheet, boxes, thickest=0.08)
    return finish(sheet, writer, around(boxes), room), boxes


def _on_pad(writer: Writer, side: int, room: Box) -> Page:
    """A few large digits. A mouse draws a 1 as straight as a ruled line."""
    rng = writer.rng
    size = min((room[1, 1] - room[0, 1]) * rng.uniform(0.2, 0.8), TALLEST)
    sheet = Sheet(side, side, size, writer)
    length = int(rng.integers(2, 5))
    boxes = _place(sheet, writer.number(length, by_mouse=rng.random() < 0.5), room)
    return finish(sheet, writer, around(boxes), room), boxes


def _cropped_closely(writer: Writer, side: int, _: Box) -> Page:
    """One number that nearly fills its picture, so the number sets the room."""
    rng = writer.rng
    line = writer.number(int(rng.integers(2, 8)))
    margins = rng.uniform(-0.03, (1, 0.5), (2, 2))
    shape = line.size + margins.sum(0)
    scale = side / shape.max()
    sheet, room = Sheet(side, side, scale, writer), _centred(shape * scale, side)
    boxes = write(sheet, line, room[0] + margins[0] * scale, scale)
    return finish(sheet, writer, around(boxes), room), boxes


def _lines(writer: Writer, side: int, room: Box) -> Page:
    """One line or several, of numbers and a few words."""
    rng, shape = writer.rng, room[1] - room[0]
    size = np.exp(rng.uniform(np.log(5), np.log(min(shape[1], 55))))
    sheet, boxes = Sheet(side, side, size, writer), list[Box]()
    top, one_line = room[0, 1], rng.random() < 0.4
    while not boxes or not one_line:
        length = int(rng.integers(1, int(1.5 * shape[0] / size) + 2))
        line = writer.word(length) if rng.random() < 0.12 else writer.number(length)
        scale = min(size * np.exp(rng.normal(0, 0.1)), *shape * 1.02 / line.size)
        free = room[1] - (room[0, 0], top) - line.size * scale
        if boxes and free[1] < 0:
            break
        corner = (room[0, 0], top) + free * rng.beta(2, 2, 2) * (1, 1 if one_line else 0.15)
        boxes += write(sheet, line, corner, scale)
        if line.text and one_line and rng.random() < 0.15:
            enclose(sheet, boxes)
        top = corner[1] + line.size[1] * scale + size * rng.uniform(0, 0.5)
    return finish(sheet, writer, around(boxes), room), boxes


PAGE_KINDS = {
    _snapshot: 0.26, _blank: 0.03, _alone: 0.21, _framed: 0.12, _on_pad: 0.14,
    _cropped_closely: 0.07, _lines: 0.17,
}  # fmt: skip


def _answers(boxes: list[Box], side: int) -> NDArray[np.float32]:
    """For each cell: how near it is to a mark's middle, the way there, and the mark's size."""
    centres = (np.indices((side // CELL,) * 2)[::-1].transpose(1, 2, 0) + 0.5) * CELL
    answers = np.zeros((*centres.shape[:2], 5), np.float32)
    for box in boxes:
        size, way = np.maximum(box[1] - box[0], 1), box.mean(0) - centres
        spread = np.maximum(0.16 * np.maximum(size, 0.4 * size.max()), 2)
        near = np.exp(-0.5 * ((way / spread) ** 2).sum(-1))
        near = near / near.max()
        wins = near > np.maximum(answers[..., 0], 0.05)
        answers[wins, 0], answers[wins, 1:3] = near[wins], 2 * way[wins] / size.max()
        answers[wins, 3:] = np.log(size / USUAL_SIZE)
    return answers


def make_pages(
    count: int, digits: Labelled, seed: int, photos: Sequence[Path] = (), side: int = 96
) -> tuple[NDArray[np.int16], NDArray[np.float16]]:
    """Pages, (count, side, side, 1), and the five numbers that a finder should give per cell."""
    writer = Writer(digits, open_photos(photos), seed)
    pages = np.empty((count, side, side, 1), np.int16)
    answers = np.empty((count, side // CELL, side // CELL, 5), np.float16)
    for page, answer in zip(pages, answers, strict=True):
        make = one_of(writer.rng, list(PAGE_KINDS), p=list(PAGE_KINDS.values()))
        page[..., 0], boxes = make(writer, side, _room(writer.rng, side))
        answer[:] = _answers(boxes, side)
    return pages, answers
