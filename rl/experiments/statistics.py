"""Uncertainty over seeds."""

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000


def interval(samples: NDArray) -> NDArray[np.float64]:
    """The 95% percentile bootstrap interval, low then high, of the mean over the first axis.

    A resample is a count for each sample, so a whole learning curve takes one matrix product.
    One sample says nothing about spread, and gives NaN.
    """
    n = len(samples)
    if n < 2:
        return np.full((2, *samples.shape[1:]), np.nan)
    counts = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    return np.quantile(counts.astype(np.float64) @ samples / n, [0.025, 0.975], axis=0)
