"""Small projects for tests, written as a file's tables."""

import numpy as np

from plusphase import Project


def project_of(layers, projections, events, **tables):
    """`projections` are (sender, receiver) or (sender, receiver, more keys)."""
    data = {
        "format": 1,
        "layers": layers,
        "projections": {
            f"{sender}_{receiver}": {"from": sender, "to": receiver, **dict(*more)}
            for sender, receiver, *more in projections
        },
        "environments": {
            "Train": {
                "kind": "patterns",
                "order": "sequential",
                "events": {
                    f"e{i}": {
                        name: np.asarray(each, float).tolist() for name, each in event.items()
                    }
                    for i, event in enumerate(events)
                },
            }
        },
        "statistics": {"cnt_err": {"kind": "errors"}},
    }
    return Project("small", data | tables)


def random_pattern(rng, size, k):
    return (rng.permutation(size) < k).astype(float)


def same_weights(one, other):
    return np.array_equal(one.weights.values, other.weights.values) and np.array_equal(
        one.weights.bias, other.weights.bias
    )
