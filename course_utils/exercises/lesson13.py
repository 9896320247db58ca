"""Checks for lesson 13."""

from itertools import groupby
from typing import Any

import numpy as np

from course_utils.data import clothes
from course_utils.exercises.checking import Wrong, require
from course_utils.exercises.models import all_layers, outputs_of, require_model, require_scaled_once

SHELF_MARK = 0.5


def _collapsed(columns: Any, blank: Any) -> list[Any]:
    return [item for item, _ in groupby(columns) if item != blank]


def collapse(answer: Any) -> str:
    for columns in ("_7_", "_44__2_22_", "11_0_00_.5", "1221", "____", "99"):
        got, wanted = answer(columns), "".join(_collapsed(columns, "_"))
        require(isinstance(got, str), 'Return a string. `"".join(...)` makes one from a list.')
        require("_" not in got, "Drop the blanks.")
        found = f'"{columns}" should give "{wanted}", not "{got}".'
        require(len(got) <= len(wanted), f"{found} Merge repeats of the same character.")
        require(
            got != wanted[1:] or columns[0] != columns[-1] or columns[0] == "_",
            f"{found} The first character has none before it, but `columns[-1]` is the last one.",
        )
        require(
            got == wanted,
            f"{found} Merge only neighbours, and do so before you drop the blanks: "
            '"2_2" is two 2s.',
        )
    return "This is called greedy decoding: it trusts the likeliest character of each column."


def iou(answer: Any) -> str:
    apart = "Boxes that do not meet share nothing: a negative width or height means 0."
    together = "Divide the shared area by `areas` minus that shared area."
    for a, b, wanted, advice in (
        ((1, 2, 5, 8), (1, 2, 5, 8), 1, together),
        ((0, 0, 4, 2), (2, 1, 8, 5), 2 / 30, together),
        ((2, 2, 4, 5), (0, 0, 10, 6), 0.1, together),
        ((0, 0, 2, 2), (5, 0, 7, 2), 0, apart),
        ((3, 4, 7, 9), (0, 0, 2, 2), 0, apart),
    ):
        got = float(answer(a, b))
        require(
            abs(got - wanted) < 1e-6,
            f"For {a} and {b} it should be {wanted:.3g}, not {got:.3g}. {advice}",
        )
    return "A box usually counts as found when its IoU with the true one is over 0.5."


def _require_whole_columns(model: Any) -> None:
    """`Reshape` with a -1 accepts almost any input, so a wrong one gives no error of its own."""
    for layer in all_layers(model):
        if type(layer).__name__ == "Reshape" and hasattr(layer, "input"):
            before, after = layer.input.shape[1:], layer.output.shape[1:]
            if len(before) == 3 and len(after) == 2 and after[0] not in before[:2]:
                found = f"`Reshape` turns {before} into {after}, which mixes up the columns."
                require(before[0] == 1, f"{found} First shrink the {before[0]} rows to one.")
                raise Wrong(f"{found} Give it `(-1, {before[2]})`.")


def shelf_reader(answer: Any) -> str:
    require_model(answer)
    shelves, kinds = clothes.on_shelves(clothes.held_out(), 500)
    takes, wanted = answer.input_shape[1:], shelves.shape[1:]
    require(
        len(takes) == 3 and all(a in (None, b) for a, b in zip(takes, wanted, strict=True)),
        f"The model takes {takes}, and should take {wanted}.",
    )
    scores = outputs_of(answer, shelves)
    require(
        scores.ndim == 3,
        f"For one shelf it gives the shape {scores.shape[1:]}, and should give (columns, 11). "
        "Shrink the height to one row, drop that axis with `Reshape`, and use no `Flatten`.",
    )
    require(
        scores.shape[2] == 11,
        f"It gives {scores.shape[2]} scores for each column, and should give 11: one for the "
        "blank, and ten for the kinds.",
    )
    require(
        scores.min() < 0 or not np.allclose(scores.sum(2), 1, atol=1e-3),
        "Leave the softmax off the last layer: the CTC loss wants raw scores.",
    )
    require(scores.shape[1] >= 5, "It needs at least five columns: three items and two blanks.")
    require_scaled_once(answer)
    read = [_collapsed(row, 0) for row in scores.argmax(2)]
    share = np.mean([got == list(row[row > 0]) for got, row in zip(read, kinds, strict=True)])
    if share >= SHELF_MARK:
        return f"{share:.0%} of new shelves completely right, from labels that have no positions."

    _require_whole_columns(answer)
    optimizer = getattr(answer, "optimizer", None)
    require(
        optimizer and int(optimizer.iterations),
        "Its shapes are right, but it is not trained: `compile` it with `keras.losses.CTC()`, "
        "and then call `fit`.",
    )
    require(any(read), "Every column says blank. CTC starts that way, so train for longer.")
    raise Wrong(
        f"It gets {share:.0%} of new shelves completely right, and needs {SHELF_MARK:.0%}. If the "
        "loss was still falling fast, add batch normalisation and train for longer. If not, make "
        "the last convolution wider, so that one column sees most of a thing's 28 pixels."
    )
