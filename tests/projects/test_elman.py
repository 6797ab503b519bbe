import numpy as np

from plusphase.analysis.components import principal_components
from plusphase.analysis.steps import mean_by_step
from tests.support.seeds import finished, in_blocks, in_blocks_and_quickly, shown


def error_by_step(sim):
    return mean_by_step(sim, "error").means


@in_blocks
def test_error_dips_on_every_third_bit_only(seeds, result):
    errors = np.array([error_by_step(sim) for sim in finished("elman", seeds)])
    third = np.arange(12) % 3 == 1
    assert errors[:, third].max() < 0.16
    assert errors[:, third].mean() < 0.07
    assert errors[:, ~third].min() > 0.2
    claim = "Squared error where the next bit is the XOR/is random; guessing gives 0.25"
    result("elman", claim, ours=shown([errors[:, third].mean(), errors[:, ~third].mean()], 3))
    ours = shown(errors[:, third].mean(axis=0)[[0, -1]])
    result("elman", "The error in the first/fourth dip", ours=ours)


def test_without_its_context_the_network_can_only_guess():
    for sim in finished("elman", range(2), memory="NONE"):
        assert np.abs(error_by_step(sim) - 0.25).max() < 0.02


@in_blocks_and_quickly(1)
def test_hidden_states_gather_by_the_latest_two_bits(seeds):
    for sim in finished("elman", seeds):
        outcome = sim.test()
        scores = principal_components(outcome.act("Hidden")).scores
        latest = np.array(outcome.events.labels["latest"])
        within = [scores[latest == bits].var(axis=0).sum() for bits in ("00", "01", "10", "11")]
        assert np.mean(within) < 0.5 * scores.var(axis=0).sum()
