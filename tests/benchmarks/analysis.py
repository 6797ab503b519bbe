"""Each analysis on 104 events and on 10 and 100 times as many, beside SciPy's and NumPy's calls."""

import timeit
from functools import partial

import numpy as np
from scipy.cluster import hierarchy

from plusphase.analysis.activity import MOST_EVENTS, sample
from plusphase.analysis.clusters import dendrogram
from plusphase.analysis.components import principal_components
from plusphase.analysis.distances import distance_ratio
from plusphase.analysis.similarity import similarity

UNITS = 120


def milliseconds(work, *arguments) -> float:
    return 1000 * min(timeit.repeat(partial(work, *arguments), number=1, repeat=3))


def report() -> None:
    rng = np.random.default_rng(0)
    print(f"Analyses of {UNITS} units, in ms; pairs are compared for at most {MOST_EVENTS} events")
    print("   events  dendrogram (of SciPy's)  similarity   ratio     PCA (of an SVD's)")
    for count in (104, 1040, 10_400):
        patterns, labels = rng.random((count, UNITS), np.float32), rng.integers(24, size=count)
        kept = sample(count)
        tree = milliseconds(dendrogram, patterns[kept])
        scipys = milliseconds(hierarchy.linkage, patterns[kept], "average")
        alike = milliseconds(similarity, patterns[kept], labels[kept])
        ratio = milliseconds(distance_ratio, patterns, labels)
        pca = milliseconds(principal_components, patterns)
        svd = milliseconds(np.linalg.svd, patterns - patterns.mean(axis=0, dtype=float), False)
        print(
            f"  {count:7,} {tree:11.1f} {tree / scipys:12.2f} {alike:11.1f} {ratio:7.1f} "
            f"{pca:7.1f} {pca / svd:13.2f}"
        )


if __name__ == "__main__":
    report()
