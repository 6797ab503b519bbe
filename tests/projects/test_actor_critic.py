"""The actor and the critic find the way through the maze, and neither does alone."""

import pickle

import numpy as np
import pytest

import plusphase
from plusphase.analysis.policy import grid_policy
from plusphase.errors import PlusphaseError
from tests.support.seeds import (
    ends,
    epochs,
    finished,
    in_blocks,
    met,
    runs_of,
    shown,
)

MAP = "environments.Maze.map"


def test_it_learns_a_shortest_route_whose_values_fall_with_distance():
    for sim in finished("actor_critic", range(2)):
        policy = grid_policy(sim)
        route = policy.route(policy.maze.starts[0])
        assert sim.met_criterion
        assert (len(route) - 1, policy.maze.signs[route[-1]]) == (8, "G")
        assert policy.values[route[:-1]] == pytest.approx(0.9 ** np.arange(8)[::-1], abs=0.1)


@in_blocks
def test_at_least_18_of_20_runs_meet_the_criterion(seeds, result):
    runs = runs_of("actor_critic", seeds)
    assert met(runs) >= 18
    result("actor_critic", "Runs that learn the way", ours=met(runs))
    result("actor_critic", "Median epochs", ours=shown(np.median(epochs(runs))))


@in_blocks
def test_neither_learns_the_way_alone(seeds, result):
    wasted = [
        ends("actor_critic", "wasted", seeds, learners=alone, epochs=60)
        for alone in ("ACTOR_ONLY", "CRITIC_ONLY")
    ]
    assert np.min(wasted) > 45
    claim = "Wasted moves of 100 in epoch 60, with only the actor/the critic learning"
    result("actor_critic", claim, ours=shown(np.mean(wasted, axis=1), 0))


def test_the_weights_follow_the_equations():
    sim = plusphase.load("actor_critic", **{"environments.Maze.ticks": 400, "cost": 0.1})
    value, liking, last = np.zeros(24), np.zeros((4, 24)), None
    for _ in range(400):
        sim.step("trial")
        frame = sim.frame()
        x, chosen = frame.values("Place"), frame.values("Action")
        odds = np.exp(liking @ x)
        assert frame.values("Action", "prob") == pytest.approx(odds / odds.sum(), abs=1e-4)
        assert sorted(chosen) == [0, 0, 0, 1]
        now = x, value @ x, chosen - odds / odds.sum()
        if last:
            td = frame.values("ExtRew")[0] + 0.9 * now[1] - last[1]
            value += 0.3 * td * last[0]
            liking += sim.project["actor_lrate"] * td * np.outer(last[2], last[0])
        last = now
    assert np.abs(liking).max() > 0.1
    assert sim.weights.matrix("Place_to_Action") == pytest.approx(liking, abs=1e-4)
    assert sim.weights.matrix("Place_to_TDRewPred")[0] == pytest.approx(value, abs=1e-4)


def test_a_run_that_is_stepped_tested_and_pickled_ends_the_same():
    whole, cut = (plusphase.load("actor_critic", epochs=3, slip=0.2, cost=0.1) for _ in range(2))
    for _ in range(131):
        cut.step("phase")
    cut.test()
    cut = pickle.loads(pickle.dumps(cut)).run()
    assert (cut.weights.values == whole.run().weights.values).all()


def test_walls_stop_the_agent_and_a_reward_sends_it_back_to_the_start():
    walk = plusphase.load("actor_critic", **{"environments.Maze.ticks": 3000}).test()
    signs, moves = (np.array(walk.events.labels[key]) for key in ("sign", "move"))
    assert set(signs) == set("S.GX")
    assert (walk.act("ExtRew")[:, 0] == 1.0 * (signs == "G") - (signs == "X")).all()
    assert ((moves[1:] == "start") == np.isin(signs[:-1], ["G", "X"])).all()
    assert walk.totals["goals"] == (signs == "G").sum()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["S.G", ".."], "row 2 has 2 cells, not 3"),
        (["S?G"], r"row 1 has \?"),
        (["..G"], "needs a start"),
        ([], "needs a start"),
        (["S.G"], r"the map's size, \[3, 1\]"),
    ],
)
def test_a_faulty_map_is_refused(rows, message):
    with pytest.raises(PlusphaseError, match=message):
        plusphase.Simulation(plusphase.open_project("actor_critic").edit({MAP: rows}))
