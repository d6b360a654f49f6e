"""Chooses what to read of a scan when its cuts and type are all that is wanted."""

import numpy as np

from docseam.ocr.geometry import extents, straightened, tilt_of

# A line's cost is its length in line heights: a little over two characters each.
LONGEST_STRETCH, LONGEST_AT_EDGE = 15, 24
TOP_SHARE = 0.64


def glance(budget: float, corners: np.ndarray) -> np.ndarray:
    """Return the stretches to read: the starts of the first lines, the largest print and the ends of the last."""
    stretches = np.zeros((len(corners), 2))
    width, height = extents(corners)
    length = width / np.maximum(height, 1)
    legible = np.flatnonzero(length > 0.5)
    if length[legible].sum() <= budget:
        stretches[legible, 1] = 1
        return stretches
    boxes = straightened(corners, tilt_of(corners), np.zeros(2))
    downward = legible[np.argsort(boxes[legible, 1] + boxes[legible, 3], kind="stable")]
    upper = downward[: len(downward) * 2 // 3]
    large = upper[(height[upper] > 1.3 * np.median(height[legible])) & (length[upper] > 2)]
    titles = large[np.argsort(-height[large], kind="stable")[:2]]
    spent = 0.0
    for order, limit, from_end in (
        (downward[::-1], budget * (1 - TOP_SHARE), True),
        ([*downward[:2], *titles, *downward[2:]], budget, False),
    ):
        for rank, index in enumerate(order):
            if stretches[index, 1]:
                continue
            cost = min(length[index], LONGEST_AT_EDGE if rank < 2 else LONGEST_STRETCH)
            if spent + cost > limit:
                cost = limit - spent
                if cost < 6:
                    break
            share = min(1.0, cost / length[index])
            stretches[index] = (1 - share, 1) if from_end else (0, share)
            spent += cost + 0.4
    return stretches
