"""Principal components: the few directions along which patterns differ most."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from plusphase.analysis.activity import as_patterns
from plusphase.arrays import Doubles

NO_VARIANCE = 1e-12
"""A share of the variance that is only rounding."""


@dataclass(frozen=True, eq=False)
class Components:
    scores: Doubles
    """[event, component]"""
    axes: Doubles
    """[component, unit]: unit vectors, or zeros where the patterns span too few dimensions."""
    mean: Doubles
    explained: Doubles
    """Each component's share of the variance."""

    def project(self, activity: ArrayLike) -> Doubles:
        """The scores of other patterns of the same layer."""
        return (np.asarray(activity, np.float64) - self.mean) @ self.axes.T


def principal_components(activity: ArrayLike, count: int = 2) -> Components:
    """The first `count` components of [event, unit] activity. Each one's largest entry is +."""
    patterns = as_patterns(activity)
    mean, varying = patterns.mean(axis=0), (patterns != patterns[0]).any(axis=0)
    centred = patterns[:, varying] - mean[varying]
    # The smaller of the two products has the same eigenvalues, and costs far less than an SVD.
    wide = centred.shape[1] > len(centred)
    variances, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    total = variances.sum()
    axes, explained = np.zeros((count, len(mean))), np.zeros(count)
    for place, variance in enumerate(variances[::-1][:count]):
        vector = vectors[:, -1 - place]
        if variance > NO_VARIANCE * total:
            axis = vector @ centred / np.sqrt(variance) if wide else vector
            axes[place, varying] = axis * np.sign(axis[np.abs(axis).argmax()])
            explained[place] = variance / total
    return Components(centred @ axes[:, varying].T, axes, mean, explained)
