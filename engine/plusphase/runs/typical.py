"""The run that can stand for a batch."""

import numpy as np

from plusphase.errors import choose
from plusphase.runs.batch import Batch, Run


def typical_run(batch: Batch, *names: str) -> Run:
    """The run nearest the median of these columns of `run_log`; of equals, the first.

    Each column counts in its own standard deviations. A missing value is the largest.
    """
    log, distance = batch.run_log, np.zeros(len(batch.runs))
    for name in names:
        values = log[choose("statistic", name, list(log))].astype(float)
        known = np.isfinite(values)
        values[~known] = 2 * np.abs(values[known]).max(initial=0) + 1
        distance += np.abs(values - np.median(values)) / (values.std() or 1)
    return batch.runs[int(distance.round(9).argmin())]
