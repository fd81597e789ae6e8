"""The value of a segment, which Q-Segmenter uses as the potential of each of its states.

Bal (2022), section 5.2.2. A label of -1 marks a state that lies in no segment.
"""

import numpy as np
from numpy.typing import NDArray


def segment_means(values: NDArray[np.float64], labels: NDArray[np.integer]) -> NDArray[np.float64]:
    """Give each state the mean of `values` over its segment, or 0 if it has none (Eq. 5.1, 5.3)."""
    slots = labels + 1
    sizes = np.bincount(slots, minlength=1)
    means = np.bincount(slots, values, minlength=1) / np.maximum(sizes, 1)
    means[0] = 0.0
    return means[slots]
