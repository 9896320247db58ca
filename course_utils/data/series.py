"""Finds series: bursts, frames of a video, and mirrored, cropped or recoloured copies."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

# A distance is 1 minus the cosine of two photos' features. The figures are for MobileNet's.
SAME_SHOT, SAME_SCENE, FARTHEST = 0.025, 0.1, 0.14
FEWEST, FEWEST_PER_CLASS = 10, 2
Pair = tuple[NDArray, NDArray]  # features and labels
_BLOCK = 500  # rows compared at a time, to bound the memory


def _distances(rows: NDArray, others: NDArray) -> Iterator[NDArray]:
    return (1 - rows[start : start + _BLOCK] @ others.T for start in range(0, len(rows), _BLOCK))


def _reach(rows: NDArray) -> float:
    """How far apart two photos of this class may be, and still be of one series."""
    rows = rows[: 2 * _BLOCK]
    if len(rows) < 3:
        return SAME_SCENE
    distances = 1 - rows @ rows.T
    typical = np.median(distances[np.triu_indices(len(rows), 1)])
    nearest = np.median(np.partition(distances, 1)[:, 1])
    # Most photos have a twin, or each is like the file before it: the class was shot in series.
    if nearest < SAME_SHOT or np.median(distances.diagonal(1)) < 0.75 * typical:
        return FARTHEST
    return float(np.clip(typical / 3, SAME_SHOT, SAME_SCENE))


def _linked(rows: NDArray, limit: float) -> NDArray[np.int32]:
    """Number the groups of rows that steps shorter than `limit` join.

    Groups are merged block by block: the links between all frames of a video would fill memory.
    """
    groups = np.arange(len(rows), dtype=np.int32)
    for start, block in zip(range(0, len(rows), _BLOCK), _distances(rows, rows), strict=True):
        own = groups[start : start + _BLOCK]
        first, second = np.nonzero((block < limit) & (own[:, None] != groups))
        links = coo_array(
            (np.ones(len(first), bool), (own[first], groups[second])), (len(rows),) * 2
        )
        groups = connected_components(links, directed=False)[1][groups]
    return groups


def find_series(features: NDArray, labels: NDArray) -> NDArray[np.int64]:
    """The number of each photo's series. A photo that is like no other is a series by itself.

    Give the photos in the order of their names. The series are numbered class by class, so
    `series % 5` deals each class evenly into five folds.
    """
    rows = features.reshape(len(features), -1, features.shape[-1]).mean(axis=1)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12
    classes = [labels == label for label in np.unique(labels)]
    gaps = [block.min(axis=1) for own in classes for block in _distances(rows[own], rows[~own])]
    # On a plain background all photos are close, so other classes set the scale too.
    most = float(np.median(np.concatenate(gaps))) / 2
    series, found = np.empty(len(labels), np.int64), 0
    for own in classes:
        numbers = _linked(rows[own], min(_reach(rows[own]), most))
        series[own], found = found + numbers, found + int(numbers.max()) + 1
    return series


def new_series(seen: Pair, test: Pair) -> NDArray[np.int64]:
    """Each test photo's series, or -1 if a photo of it was seen."""
    series = find_series(np.concatenate([seen[0], test[0]]), np.concatenate([seen[1], test[1]]))
    old, new = np.split(series, [len(seen[1])])
    return np.where(np.isin(new, old), -1, new)


def missing_series(series: NDArray, labels: NDArray, classes: Sequence[str]) -> str:
    """Why no score can be measured, and what to photograph next. Empty if there are enough."""
    counts = {name: len(set(series[labels == label])) for label, name in enumerate(classes)}
    if sum(counts.values()) >= FEWEST and min(counts.values()) >= FEWEST_PER_CLASS:
        return ""
    fewest = sorted(counts, key=counts.__getitem__)[:5]
    short = ", ".join(f"{name} ({counts[name]} series)" for name in fewest if counts[name] < 5)
    return (
        f"No score can be given: it needs at least {FEWEST} series (different scenes), and "
        f"{FEWEST_PER_CLASS} in every class. These {len(series):,} photos form "
        f"{sum(counts.values()):,} series. Take more photos of {short}, until each class has five "
        "series. For each new series, use another object or person, or another place and light."
    )


def varied_sample(series: NDArray, labels: NDArray, count: int) -> NDArray[np.int64]:
    """The places of `count` photos, or of 10 per class, from as many series as possible."""
    photos = pd.DataFrame({"series": series, "label": labels})
    for group in ("series", "label"):  # the first photo of every group, then every second one ...
        photos = photos.iloc[photos.groupby(group).cumcount().argsort(kind="stable")]
    return np.sort(photos.index[: max(count, 10 * len(set(labels)))])
