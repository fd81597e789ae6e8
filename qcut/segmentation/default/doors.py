"""The door test: a boundary stands if it is clearly narrower than both the regions that it parts."""

import numpy as np

from qcut.jit import step
from qcut.segmentation.weights import NOVEL, SIZE, STEPS, VOLUME

MARGIN = 1.25
NOISE = 3.0
UNSEEN = 8.0
SMALLEST = 5
KNIT = 2.0
LEAK = 4.0

WIDTH, OUTFLOW = 4, 5


@step
def contrast(table: np.ndarray, one: int, other: int, cut: float, crossings: float) -> float:
    """How many times narrower than the regions their boundary is, allowing for chance."""
    a, b = table[one], table[other]
    if min(a[SIZE], b[SIZE]) < SMALLEST:
        return 0.0
    if a[OUTFLOW] > LEAK * a[WIDTH] and b[OUTFLOW] > LEAK * b[WIDTH]:
        return 0.0
    width = min(a[WIDTH], b[WIDTH])
    novelty = min(a[NOVEL] / a[STEPS], b[NOVEL] / b[STEPS])
    ratio = width / (cut + UNSEEN * novelty * width)
    mixing = 4 * min(a[WIDTH] / a[VOLUME], b[WIDTH] / b[VOLUME])
    if mixing**3 * min(a[SIZE], b[SIZE]) > KNIT:
        ratio = max(ratio, mixing / (cut / a[VOLUME] + cut / b[VOLUME]))
    return ratio / (1 + NOISE / np.sqrt(crossings))
