"""Each of the originals' algorithms and wiring patterns, from a small dump."""

import numpy as np
import pytest

from plusphase import Simulation
from plusphase.formats.emergent.importing import import_project

ROWS = [[1, 0, 0, 1], [0, 1, 1, 0]]


def imported(units, connections, layers="", wiring="FullPrjnSpec { }", **parts):
    """In and Out, each 2 by 2, with one spec of each kind, written as `Type { members }`."""
    written = (units, connections, layers or "LayerSpec { }", wiring)
    specs = "".join(each.replace(" {", f" @[{n}] {{", 1) + ";" for n, each in enumerate(written))
    spec = "{{spec=.networks[0].specs[{}]: }};".format
    shape = parts.get("shape", "un_geom {x=2: y=2: n=4: };")
    cells = "".join(f"{value};" for row in ROWS for value in row)
    text = f"""// ta_Dump File v3.0
    Project .projects[0] {{
     data {{ DataTable @[0] {{ name="Pats"; data {{
      float_Data @[0] {{ name="In"; ar {{ [2 2 2] {cells} }}; }};
      float_Data @[1] {{ name="Out"; ar {{ [2 2 2] {cells} }}; }}; }}; }}; }};
     programs {{ Program @[0] {{ name="Train";
      vars {{ ProgVar @[0] {{ name="max_epoch"; int_val=30; }}; {parts.get("variables", "")} }};
      prog_code {{ {parts.get("code", "")} }}; }}; }};
     networks {{ {parts.get("kind", "")}Network @[0] {{ {parts.get("network", "")}
      specs {{ {specs} }};
      layers {{
       Layer @[0] {{ name="In"; layer_type=INPUT; {shape} unit_spec {spec(0)} spec {spec(2)} }};
       Layer @[1] {{ name="Out"; layer_type={parts.get("role", "TARGET")}; {shape}
        unit_spec {spec(0)} spec {spec(2)}
        projections {{ Projection @[0] {{ from=.networks[0].layers[0];
         spec {spec(3)} con_spec {spec(1)} }}; }}; }};
      }}; }}; }}; }};"""
    return import_project(text.encode(), "old.proj")


def values(project, wanted):
    return {key: project[key] for key in wanted}


MODERN = "LeabraUnitSpec { act {thr=0.45: }; }", "LeabraConSpec { lrate=0.02; }"
POOLED = "un_geom {x=1: y=2: n=2: }; unit_groups=1; gp_geom {x=2: y=1: n=2: };"


def test_modern_leabra_comes_in_with_pools_tiles_and_soft_clamps():
    layers = """LeabraLayerSpec { lay_inhib {on=0: gi=2: }; unit_gp_inhib {on=1: gi=1.6: };
        clamp {hard=0: gain=0.5: }; }"""
    tiles = """TiledGpRFPrjnSpec { send_gp_size {x=1: y=1: }; send_gp_skip {x=1: y=1: };
        send_gp_start {x=1: y=0: }; wrap=1; }"""
    project = imported(*MODERN, layers, tiles, shape=POOLED, network="times {quarter=20: };")
    wanted = {"algorithm": "xcal", "layer_inhibition": 0, "pool_inhibition": 1.6, "lrate": 0.02}
    wanted |= {"threshold": 0.45, "minus_cycles": 60, "plus_cycles": 20, "xcal.clamp_gain": 0.5}
    # Emergent 8.0 had neither of these, which are on by default here.
    wanted |= {"normalize": False, "momentum": False}
    wanted |= {"layers.Out.clamp": "soft", "layers.Out.pools": (2, 1)}
    assert (values(project, wanted), project.spec.notices) == (wanted, [])
    spec = project.spec
    made = spec.projections["In_to_Out"].connections(*spec.layers.values())
    assert sorted(made.senders[made.receivers == 0]) == [1, 3]


def test_version_8s_backprop_has_new_names_for_old_settings():
    project = imported(
        "BpUnitSpec { error_fun=SQUARED_ERR; err_tol=0.1; act_fun=SOFTMAX; sse_tol=0.5; }",
        "BpConSpec { decay_type=SIMPLE_DECAY; decay=0.01; }",
        network="wt_update=SMALL_BATCH; small_batch_n=2;",
        variables='ProgVar @[1] { name="n_under_thr"; int_val=3; };',
        code="""If @[0] { cond {expr="network.avg_sse.avg <= 0.1": };
            true_code { IfBreak @[0] { cond {expr="n_under_cnt >=  n_under_thr": }; }; }; };""",
    )
    wanted = {"backprop.error": "squared", "backprop.tolerance": 0.1, "backprop.units": "softmax"}
    wanted |= {"decay": 0.01, "update": "batch", "batch_size": 2, "lrate": 0.2}
    wanted |= {"criterion": "avg_sse", "at_most": 0.1, "stop_after": 3}
    assert (values(project, wanted), project.spec.notices) == (wanted, [])


def test_a_miss_within_the_tolerance_teaches_nothing():
    sim = Simulation(imported("BpUnitSpec { err_tol=0.9; }", "BpConSpec { }"))
    before = sim.weights.values.copy()
    np.testing.assert_array_equal(sim.run().weights.values, before)
    assert not np.array_equal(
        sim.set({"backprop.tolerance": 0}).rewind().run().weights.values, before
    )


def test_a_program_in_test_mode_does_not_learn():
    mode = 'ProgVar @[1] { name="train_mode"; int_val=0; };'
    sim = Simulation(imported("BpUnitSpec { }", "BpConSpec { }", variables=mode))
    before = sim.weights.values.copy()
    np.testing.assert_array_equal(sim.run().weights.values, before)


def test_a_small_batch_changes_the_weights_before_the_epoch_ends():
    online = imported("BpUnitSpec { }", "BpConSpec { }")
    ones, whole = (online.set(update="batch", batch_size=size) for size in (1, 0))
    learned = [Simulation(each).step("trial").weights.values for each in (online, ones, whole)]
    np.testing.assert_allclose(learned[0], learned[1], atol=1e-5)
    assert not np.allclose(learned[0], learned[2], atol=1e-5)


def test_recurrent_backprop_and_delta_bar_delta_come_in():
    project = imported(
        "RBpUnitSpec { dt=0.5; time_avg=ACTIVATION; err_fun=Bp_Squared_Error; }",
        "DeltaBarDeltaBpConSpec { lrate_decr=0.8; }",
    )
    wanted = {"through_time": True, "synchronous": True, "backprop.step": 0.5, "averaging": "act"}
    wanted |= {"start_net": 0, "delta_bar_delta": True, "lrate_fall": 0.8}
    assert (values(project, wanted), project.spec.notices) == (wanted, [])


def test_constraint_satisfaction_comes_in_with_its_annealing():
    units = """BoltzUnitSpec { temp=2; gain=0.5; clamp_type=SOFT_CLAMP; use_annealing=1;
        noise_sched { interpolate=0; SchedItem @[0] { start_val=4; };
        SchedItem @[1] { start_ctr=10; start_val=1; }; }; }"""
    network = "deterministic=0; start_stats=20; update_mode=ASYNCHRONOUS; n_updates=3;"
    project = imported(units, "CsConSpec { lrate=0.1; }", kind="Cs", network=network)
    wanted = {"algorithm": "constraint", "constraint.units": "boltzmann", "temperature": 2}
    wanted |= {"act_min": -1, "lrate": 0.05, "sample_from": 20, "updates": 3, "gain": 1}
    wanted |= {"layers.In.clamp": "soft"}
    assert (values(project, wanted), project.spec.notices) == (wanted, [])
    assert project.spec.rule.layer("Out").annealing == [(0, 4), (9, 4), (10, 1)]


def one_step(units, connections, layers):
    """The first event, and the weights before and after it, at a rate of 0.5."""
    project = imported(units, f"{connections} {{ lrate=0.5; }}", layers, role="HIDDEN")
    assert project.spec.notices == []
    sim = Simulation(project.set({"environments.Pats.order": "sequential"}))
    before = sim.weights.matrix("In_to_Out").copy()
    return np.array(ROWS[0]), before, sim.step("trial").weights.matrix("In_to_Out")


@pytest.mark.parametrize("wrap", [0, 1])
def test_a_map_learns_by_its_own_neighbourhood(wrap):
    layers = f"""SomLayerSpec {{ wrap={wrap}; neighborhood {{ NeighborEl @[0] {{ act_val=1; }};
        NeighborEl @[1] {{ off {{x=2: y=1: }}; act_val=0.25; }}; }}; }}"""
    x, before, after = one_step("SomUnitSpec { }", "SoftClConSpec", layers)
    winner = ((x - before) ** 2).sum(axis=1).argmin()
    pull = np.zeros((4, 1))
    pull[winner], pull[(winner + 2) % 4] = 1, 0.25 * wrap
    np.testing.assert_allclose(after, before + 0.5 * pull * (x - before), atol=1e-6)


def test_hard_competition_goes_by_the_product_and_shares_out_the_input():
    x, before, after = one_step("SoUnitSpec { }", "ClConSpec", "ClLayerSpec { }")
    pull = np.eye(4)[:, [(before @ x).argmax()]]
    np.testing.assert_allclose(after, before + 0.5 * pull * (x / 2 - before), atol=1e-6)


def test_soft_competition_shares_out_the_learning():
    x, before, after = one_step(
        "SoftClUnitSpec { var=0.6; }", "SoftClConSpec", "SoftClLayerSpec { }"
    )
    pull = np.exp(-((x - before) ** 2).sum(axis=1, keepdims=True) / 1.2)
    np.testing.assert_allclose(after, before + 0.5 * pull / pull.sum() * (x - before), atol=1e-5)


def offsets(*places):
    items = (
        f"TessEl @[{n}] {{ send_off {{x={x}: y={y}: }}; wt_val={n + 1}; }};"
        for n, (x, y) in enumerate(places)
    )
    return f"send_offs {{ {''.join(items)} }};"


@pytest.mark.parametrize(
    ("wiring", "pairs"),
    [
        ("OneToOnePrjnSpec { recv_start=1; n_conns=2; }", {(0, 1), (1, 2)}),
        (
            f"TesselPrjnSpec {{ wrap=0; {offsets((0, 0), (1, 0))} }}",
            {(0, 0), (1, 0), (1, 1), (2, 2), (3, 2), (3, 3)},
        ),
        (
            f"TesselPrjnSpec {{ wrap=1; recv_n {{x=-1: y=1: }}; {offsets((0, 0), (1, 1))} }}",
            {(0, 0), (3, 0), (1, 1), (2, 1)},
        ),
    ],
)
def test_wiring_joins_the_originals_units(wiring, pairs):
    spec = imported("BpUnitSpec { }", "BpConSpec { }", wiring=wiring).spec
    made = spec.projections["In_to_Out"].connections(*spec.layers.values())
    assert (set(zip(made.senders, made.receivers, strict=True)), spec.notices) == (pairs, [])


def test_a_tessellation_may_give_the_starting_weights():
    wiring = f"TesselPrjnSpec {{ init_wts=1; {offsets((0, 0), (1, 1))} }}"
    sim = Simulation(imported("BpUnitSpec { }", "BpConSpec { }", wiring=wiring))
    assert np.nan_to_num(sim.weights.matrix("In_to_Out")[0]).tolist() == [1, 0, 0, 2]


def test_classic_leabra_keeps_emergents_limits():
    layers = """LeabraLayerSpec { inhib {type=KWTA_AVG_INHIB: kwta_pt=0.5: };
        kwta {k_from=USE_K: k=4: }; }"""
    units = "LeabraUnitSpec { opt_thresh {learn=1: }; }"
    project = imported(units, "LeabraConSpec { }", layers)
    sim = Simulation(project)
    before = sim.weights.values.copy()
    assert sim.probe({"In": [1] * 4}).values("Out").min() > 0.5  # k is all of the layer
    np.testing.assert_allclose(sim.run().weights.values, before, atol=1e-5)


def test_classic_leabra_comes_in_with_pools_soft_clamps_and_decay():
    layers = """LeabraLayerSpec { inhib_group=UNIT_GROUPS; kwta {k_from=USE_K: k=3: };
        gp_kwta {k_from=USE_K: k=1: gp_i=1: gp_g=0.8: }; clamp {hard=0: gain=0.4: };
        decay {event=0.5: phase=0: }; }"""
    project = imported("LeabraUnitSpec { }", "LeabraConSpec { }", layers, shape=POOLED)
    wanted = {"algorithm": "leabra", "leabra.layers.Out.pool_k": 1, "pool_spread": 0.8}
    wanted |= {"leabra.layers.Out.k": None, "layers.Out.pools": (2, 1), "layers.In.clamp": "soft"}
    wanted |= {"leabra.clamp_gain": 0.4, "leabra.act_decay": 0.5, "phase_decay": 0}
    assert (values(project, wanted), project.spec.notices) == (wanted, [])


def test_a_gaussian_field_stops_at_the_edge_and_gives_the_weights():
    wiring = "GaussRFPrjnSpec { rf_width {x=3: y=1: }; rf_move {x=1: y=1: }; gauss_sigma=2; }"
    row = "un_geom {x=4: y=1: n=4: };"
    sim = Simulation(imported("BpUnitSpec { }", "BpConSpec { }", wiring=wiring, shape=row))
    side = np.exp(-1 / 8)
    wanted = [[side, 1, side, 0]] + 3 * [[0, side, 1, side]]
    np.testing.assert_allclose(np.nan_to_num(sim.weights.matrix("In_to_Out")), wanted, atol=1e-6)


def test_receivers_that_are_grouped_by_pool_hear_whole_pools():
    column = offsets((0, 0), (0, 1))
    wiring = f"TesselPrjnSpec {{ recv_group {{x=1: y=2: }}; {column} }}"
    spec = imported("BpUnitSpec { }", "BpConSpec { }", wiring=wiring, shape=POOLED).spec
    made = spec.projections["In_to_Out"].connections(*spec.layers.values())
    assert spec.projections["In_to_Out"].pattern == "window"
    assert (len(made.senders), set(made.senders % 2 - made.receivers % 2)) == (8, {0})


def test_backprops_weights_keep_within_their_limits():
    limits = "BpConSpec { lrate=5; wt_limits {type=MIN_MAX: min=-0.6: max=0.6: }; }"
    project = imported("BpUnitSpec { }", limits)
    assert project.spec.notices == []
    assert np.abs(Simulation(project).run().weights.values).max() == pytest.approx(0.6)


@pytest.mark.slow
def test_modern_leabras_biases_learn_and_count():
    units = "LeabraUnitSpec { act {thr=0.5: }; bias_spec {spec=.networks[0].specs[1]: }; }"
    project = imported(
        units, "LeabraConSpec { lrate=0.5; }", "LeabraLayerSpec { lay_inhib {gi=2: }; }"
    )
    sim = Simulation(project).step("trial")
    frame = sim.frame()
    moved = frame.values("Out", "avg_s") - frame.values("Out", "avg_m")
    assert np.abs(moved).max() > 0.01
    np.testing.assert_allclose(sim.weights.biases("Out"), 0.5 * moved, atol=1e-6)
    silent = sim.set_bias("Out", 0, 2).probe({"In": [0] * 4})
    assert silent.values("Out", "net")[0] == pytest.approx(2 / 4)


def test_emergent_7s_leabra_comes_in_as_itself():
    units = "LeabraUnitSpec { act {gelin=1: thr=0.5: }; act_avg {l_up_add=1: l_up_dt=0.25: }; }"
    connections = "LeabraConSpec { stable_mix {stable_pct=0.8: }; wt_sig {dwt_norm=1: }; }"
    code = """If @[0] { cond {expr="network.epoch % 3 == 0": };
        true_code { MethodCall @[0] { method=LeabraNetwork::Compute_StableWeights; }; }; };"""
    network = "learn_rule=CTLEABRA_XCAL; ct_time {use=1: minus=40: };"
    project = imported(units, connections, "LeabraLayerSpec { }", network=network, code=code)
    wanted = {"algorithm": "ctleabra", "driven_by": "net", "avg_l_adds": True, "zero_sum": True}
    wanted |= {"stable_share": 0.8, "consolidate_every": 3, "minus_cycles": 40}
    assert (values(project, wanted), project.spec.notices) == (wanted, [])


@pytest.mark.slow
def test_emergent_8_2s_momentum_normalises_each_connection():
    momentum = "momentum {on=1: dwavg_tau=1000: m_tau=20: lrate_comp=0.01: };"
    layers = "LeabraLayerSpec { lay_inhib {gi=1: }; }"
    project = imported(MODERN[0], f"LeabraConSpec {{ lrate=0.5; {momentum} }}", layers)
    assert project.spec.notices == []
    sim = Simulation(project.set(wt_gain=1, epochs=9, stop_after=0))
    before = sim.weights.matrix("In_to_Out").copy()
    moved = sim.step("trial").weights.matrix("In_to_Out") - before
    # A first change, over its own size, is 1 or −1, unless it is too small to count in full.
    steps = np.abs(moved / np.where(moved > 0, 1 - before, before))
    assert np.isclose(steps, 0.5 * 0.01, rtol=1e-3).sum() >= 4
    assert steps.max() < 0.00501


@pytest.mark.slow
def test_emergent_8_0s_weight_balance_is_linear_and_acts_on_targets():
    def step(balance):
        spec = (
            f"LeabraConSpec {{ lrate=0.001; wt_bal {{on={balance}: trg=0.3: thr=0.1: gain=2: }}; }}"
        )
        project = imported(MODERN[0], spec, "LeabraLayerSpec { lay_inhib {gi=1: }; }")
        assert project.spec.notices == []
        sim = Simulation(project.set(wt_gain=1, wt_spread=0, wt_mean=0.6, stop_after=0))
        before = sim.run_trials(10).weights.matrix("In_to_Out").copy()
        return sim.step("trial").weights.matrix("In_to_Out") - before

    plain, balanced = step(0), step(1)
    assert np.abs(plain).max() > 1e-5
    np.testing.assert_allclose(balanced, plain * np.where(plain > 0, 0.6, 1.4), atol=1e-6)


def test_an_iac_unit_sends_all_its_activity_as_it_did_in_the_original():
    project = imported("IACUnitSpec { use_send_thresh=1; }", "CsConSpec { }", kind="Cs")
    assert project["send_threshold"] < -1
    assert project.spec.notices[0].startswith("In, Out: send_thresh is not applied")


@pytest.mark.slow
def test_emergent_8_0s_floating_threshold_moves_towards_one_of_two_bounds():
    units = """LeabraUnitSpec { act {thr=0.5: }; avg_l {max=1.5: lrn_max=0.05: lrn_min=0.005: };
        avg_l_2 {act_thr=0.2: }; }"""
    project = imported(units, MODERN[1], "LeabraLayerSpec { lay_inhib {gi=1: }; }")
    assert (project["auto_hebb_min"], project.spec.notices) == (0.005, [])
    sim = Simulation(project).step("trial")
    active, before = (sim.frame().values("In", each).copy() for each in ("avg_m", "avg_l"))
    wanted = before + (np.where(active > 0.2, 1.5, 0.2) - before) / 10
    assert len(set(wanted.round(4))) == 2
    np.testing.assert_allclose(sim.step("trial").frame().values("In", "avg_l"), wanted, atol=1e-6)
