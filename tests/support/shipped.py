"""For tests that go through every shipped project, yet must stay quick."""

from contextlib import contextmanager, nullcontext
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest

import plusphase
from plusphase.environments.events import Events
from plusphase.project.shipped import shipped
from plusphase.simulation.stage import Stage

ONE_OF_A_KIND = ("genrec", "elman", "perceptron", "kohonen", "autoassociator", "rl_cond")
"""Small projects with different algorithms."""
LARGE = 9e8
"""Connections times the trials of a whole run: a second or two of training."""
EPOCHS, TRIALS = 5, 40
"""What is left of a stage, and of an epoch, in a run that is cut short."""


def every_project(*quick, more=()):
    """Their names, each with `more` arguments. All but those given are marked slow."""
    slow = [pytest.mark.slow]
    return [pytest.param(name, *more, marks=slow * (name not in quick)) for name in shipped()]


@cache
def is_large(name):
    sim = plusphase.load(name)
    trials = sim.events().expected_trials().sum() * sim.project.spec.most_epochs
    return sim.weights.values.size * trials > LARGE


@contextmanager
def cut_short():
    """Every run in this process is short, whatever a lesson or an experiment sets."""
    is_over, training_order, tested = Stage.is_over, Events.training_order, Stage.tested

    def over_early(stage, progress):
        return progress.epoch - progress.stage_start >= EPOCHS or is_over(stage, progress)

    def tested_briefly(stage, name, outcome, epoch):
        evaluator = stage.evaluator
        events = evaluator.events(evaluator.scores[name].statistic.environment, epoch)
        if stage.table.test or len(events) <= TRIALS or events.respond:
            return tested(stage, name, outcome, epoch)
        return evaluator.test(events.picked(np.arange(TRIALS)), epoch, name).totals[name]

    with (
        patch.object(Stage, "is_over", over_early),
        patch.object(Stage, "tested", tested_briefly),
        patch.object(Events, "training_order", lambda *given: training_order(*given)[:TRIALS]),
        patch("plusphase.runs.executor.cores", lambda: 1),  # a worker process would run it all
    ):
        yield


def short_if_large(name):
    return cut_short() if is_large(name) else nullcontext()
