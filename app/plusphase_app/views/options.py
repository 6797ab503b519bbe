"""The options that several views share, and the parts of a network that they mean by default."""

from plusphase.errors import PlusphaseError, choose
from plusphase.network.layout import Layout
from plusphase.project.params import Params, param


class ShownEvents(Params):
    environment: str | None = param(
        None, "The events to show; by default, the training's.", refers="environments"
    )


class TestedStatistic(Params):
    statistic: str | None = param(
        None, "What to measure; by default, the first.", refers="statistics"
    )
    environment: str | None = param(
        None, "The events to test; by default, the statistic's own.", refers="environments"
    )


def one_of(what: str, wanted: str | None, known: list[str]) -> str:
    """The part that an option names, or else the first."""
    if not known:
        raise PlusphaseError(f"This project has no {what}, which this view needs.")
    return choose(what, wanted or known[0], known)


def input_projection(layout: Layout, wanted: str | None) -> str:
    known = [name for layer in layout.named("input") for name in layout.outgoing(layer)]
    return one_of("projection from an input layer", wanted, known)
