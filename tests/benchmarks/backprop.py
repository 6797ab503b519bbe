"""Backpropagation on the digits, beside scikit-learn's MLPClassifier on the same job.

Both have the same logistic hidden layers, softmax outputs, cross-entropy, rate and momentum, in
float32 on one core. Our time includes scoring each epoch, and theirs includes its loss.
"""

import time
import warnings
from itertools import pairwise

import numpy as np

import plusphase

ROUNDS = 3
SHAPES = {"digits": [32], "10 times": [320], "100 times": [450, 450]}
UPDATES = {"online": (0.0, 0.05, 2), "batch": (0.9, 0.5, 20)}
"""Momentum, the rate for a mean gradient, and epochs."""


def project_of(hidden, update, rows):
    momentum, rate, epochs = UPDATES[update]
    names = [f"Hidden{i}" for i in range(len(hidden))]
    changes = dict.fromkeys(
        ("layers.Hidden", "projections", "statistics.test_err", "controls", "views", "weights")
    )
    changes |= {f"layers.{name}": {"size": size} for name, size in zip(names, hidden, strict=True)}
    changes |= {
        f"projections.To{b}": {"from": a, "to": b} for a, b in pairwise(["Image", *names, "Digit"])
    }
    lrate = rate / rows if update == "batch" else rate
    return (
        plusphase.open_project("digits")
        .edit(changes)
        .set(update=update, momentum=momentum, lrate=lrate, epochs=epochs)
    )


def ours(hidden, update, events):
    sim = plusphase.Simulation(project_of(hidden, update, len(events)))
    started = time.process_time()
    sim.run()
    return time.process_time() - started


def theirs(hidden, update, events):
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from threadpoolctl import threadpool_limits

    momentum, rate, epochs = UPDATES[update]
    model = MLPClassifier(
        hidden,
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=1 if update == "online" else len(events),
        learning_rate_init=rate,
        momentum=momentum,
        nesterovs_momentum=False,
        max_iter=epochs,
        n_iter_no_change=epochs,
        shuffle=update == "online",
        random_state=0,
    )
    images, digits = events.pattern("Image").copy(), events.pattern("Digit").argmax(axis=1)
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        threadpool_limits(1),
    ):
        started = time.process_time()
        model.fit(images, digits)
        return time.process_time() - started


def report() -> None:
    try:
        import sklearn
    except ImportError:
        print("This part needs scikit-learn.")
        return
    events = plusphase.load("digits").events()
    print(f"ms per epoch of {len(events)} digits, against scikit-learn {sklearn.__version__}")
    print("network     weights  update  plusphase  scikit-learn  times as fast")
    for name, hidden in SHAPES.items():
        weights = sum(a * b for a, b in pairwise([64, *hidden, 10]))
        for update, (_, _, epochs) in UPDATES.items():
            rounds = [
                [each(hidden, update, events) for each in (ours, theirs)] for _ in range(ROUNDS)
            ]
            own, peer = 1000 * np.median(rounds, axis=0) / epochs
            print(f"{name:10} {weights:8,}  {update:6} {own:10.2f} {peer:13.2f} {peer / own:14.1f}")
