import re

import numpy as np
import pytest

from plusphase import PlusphaseError, Simulation, open_project
from plusphase.editing.events import paint
from plusphase.editing.models import choose_algorithm
from plusphase.formats.emergent.importing import import_project
from plusphase.formats.project_save import save_project
from tests.support.example_files import PDP_PROJECT, PROJECT, SAVED_UNITS


def changed(old, new):
    assert old in PROJECT
    return import_project(PROJECT.replace(old, new), "old.proj")


def sizes(project):
    return [layer.count for layer in project.spec.layers.values()]


def test_parameters_come_in_with_their_inheritance():
    project = import_project(PROJECT, "old.proj")
    assert project.spec.notices == []
    wanted = {"lrate": 0.001, "hebb": 0.02, "gain": 100, "max_cycles": 50, "epochs": 12}
    assert {key: project[key] for key in wanted} == wanted
    assert project["leabra.layers.In.k"] == 2
    assert project["layers.Out.position"] == (1, 4)


def test_grouped_units_land_in_their_places():
    sim = Simulation(changed(b"units { };", SAVED_UNITS))
    assert sim.events().pattern("In").tolist() == [[1, 0, 1, 0], [0, 1, 0, 1]]
    np.testing.assert_allclose(
        sim.network.weights.matrix("In_to_Out")[0], [0.1, 0.3, 0.2, 0.4], atol=1e-6
    )


def test_a_context_layer_copies_its_source():
    spec = b"LeabraContextLayerSpec @[4] { updt {fm_hid=0.7: fm_prv=0.3: }; };"
    layer = b"""LeabraLayer @[2] { name="Past"; un_geom {x=4: y=1: n=4: }; unit_spec {spec=$2$: };
        spec {spec=.projects[0].networks[0].specs[4]$8$: };
        projections { LeabraPrjn @[0] { from=$4$; }; }; };"""
    content = PROJECT.replace(b"specs {", b"specs {" + spec)
    project = import_project(content.replace(b"LeabraLayer @[1]", layer + b"LeabraLayer @[1]"), "o")
    past = project.spec.layers["Past"]
    assert (past.role, past.copies, past.fm_hid, past.fm_prv) == ("context", "In", 0.7, 0.3)
    assert list(project.spec.projections) == ["In_to_Out"]


def test_a_pdp_leabra_project_comes_in_with_its_sequences():
    project = import_project(PDP_PROJECT, "old.proj")
    assert project.spec.notices == []
    wanted = {"algorithm": "leabra", "lrate": 0.02, "max_cycles": 45, "epochs": 9}
    wanted |= {"leabra.layers.Out.k": 1, "leabra.layers.Out.kwta": "average"}
    assert {key: project[key] for key in wanted} == wanted
    events = Simulation(project).run().events()
    assert events.pattern("Out").tolist() == [[0, 1], [1, 0], [0, 1]]
    assert events.starts.tolist() == [1, 0, 1]


def test_rows_that_were_looped_over_in_groups_become_sequences():
    loop = b"NetGroupedDataLoop @[1] { group_col=0; item_order=SEQUENTIAL; };"
    content = PROJECT.replace(b"prog_code {", b"prog_code {" + loop)
    for second, starts in ((b'"second"', [1, 1]), (b'"first"', [1, 0])):
        project = import_project(content.replace(b'"second"', second), "old.proj")
        assert project.spec.notices == []
        assert Simulation(project).events().starts.tolist() == starts


@pytest.mark.parametrize(
    ("condition", "statement", "every"),
    [
        (b"network.epoch % 3 == 0", b"", 3),
        (b"network.epoch > 3", b"", None),
        (b"network.epoch % 3 == 0", b"MethodCall @[1] { method=Layer::Lesion; };", None),
    ],
)
def test_only_a_plain_test_during_training_comes_in(condition, statement, every):
    call = b"""If @[1] { cond {expr="%b": };
        true_code { ProgramCall @[0] { target=.projects[0].programs[1]$9$; }; }; };"""
    test = b"""Program @[1] { name="Exam";
        vars { ProgVar @[0] { name="input_data"; object_val=.projects[0].data[0]; }; };
        objs { NetMonitor @[0] { items { NetMonItem @[0] { name="cnt_err"; variable="cnt_err"; };
        }; }; };
        prog_code { MemberAssign @[0] { path="train_mode"; expr {expr="TEST": }; }; %b }; };"""
    content = PROJECT.replace(b"prog_code {", b"prog_code {" + call % condition)
    project = import_project(content.replace(b"programs {", b"programs {" + test % statement), "o")
    tested = project.spec.statistics.get("test_cnt_err")
    assert (tested and tested.every) == every
    assert any("Exam: this test" in each for each in project.spec.notices) == (every is None)


def test_notes_become_a_lesson_that_holds_only_text():
    lesson = import_project(PROJECT, "old.proj").files["lesson.md"].decode()
    assert lesson.split() == ["#", "Notes", "**Bold**", "[Run]", "(run)"]


@pytest.mark.parametrize(
    ("old", "new", "notice"),
    [
        (b"hyst {on=0", b"hyst {on=1", "In, Out: hyst.on = 1 did not come in"),
        (b"gain=100: ", b"gain=100: novel=0: ", "In, Out: act.novel = 0 did not come in"),
        (b"sse_tol=0.5;", b"g_bar {i=2: };", "g_bar.i = 2 did not come in; this runs as with 1"),
        (b"wt_update=", b"novel=2; wt_update=", "^Net: novel = 2 did not come in"),
        (b"wt_update=", b"netin_mod=2; wt_update=", "netin_mod = 2 .* runs as with 1"),
        (b"layer_type=TARGET;", b"layer_type=TARGET; novel {a=1: };", "^Out: novel.a = 1 did"),
        (b"layer_type=TARGET;", b"layer_type=TARGET; flags=NO_ADD_SSE;", "^Out: its error counts"),
        (b"con_spec {", b"novel=1; con_spec {", "^In_to_Out: novel = 1 did not come in"),
        (b"lrate=0.001;", b"lrate=7;", "lrate = 7 is out of our range"),
        (b"ON_LINE", b"BATCH", "BATCH did not come in"),
        (b"Network::Init_Weights", b"Layer::Lesion", "LeabraTrain: .* not run: Layer::Lesion"),
    ],
)
def test_what_would_change_results_is_reported(old, new, notice):
    project = changed(old, new)
    assert re.search(notice, " ".join(project.spec.notices))
    Simulation(project).run()


def test_what_is_switched_off_or_at_its_default_gives_no_notice():
    settings = b"novel {on=0: gain=3: }; g_bar {i=1: h=0.3: }; spike {decay=9: };"
    assert changed(b"sse_tol=0.5;", settings).spec.notices == []


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        (b"NOISY_XX1", b"SPIKE", "act_fun = SPIKE"),
        (b"KWTA_INHIB", b"UNIT_INHIB", "UNIT_INHIB"),
        (b"FullPrjnSpec", b"ScriptPrjnSpec", "the wiring of ScriptPrjnSpec"),
        (b"LeabraLayerSpec", b"ScalarValLayerSpec", "ScalarValLayerSpec"),
        (b'name="Slow";', b"learn_rule=CTLEABRA_XCAL;", "CTLEABRA_XCAL"),
    ],
)
def test_without_its_algorithm_a_project_waits_for_a_choice(old, new, part, tmp_path):
    project = open_project(save_project(changed(old, new), tmp_path).path)
    assert re.match(f"The algorithm did not come in, .* {part}", project.spec.notices[0])
    sim = Simulation(project)
    assert sim.events().names == ["first", "second"]
    for run in (sim.run, sim.test):
        with pytest.raises(PlusphaseError, match="no algorithm"):
            run()
    assert (sim.epoch, sim.final) == (0, {})
    chosen = Simulation(choose_algorithm(project, "leabra")).run()
    assert (chosen.epoch, chosen.project["gain"]) == (12, 100)


@pytest.mark.parametrize(
    "changes",
    [
        [(b"object_val=.projects[0].data[0]$1$;", b"object_val=.projects[0].docs[0];")],
        [(b"1;1;0;0;0;0;1;1;", b"0;" * 8), (b"1;0;0;1;", b"0;" * 4)],
    ],
)
def test_without_its_patterns_a_project_waits_for_some(changes):
    content = PROJECT
    for old, new in changes:
        content = content.replace(old, new)
    project = import_project(content, "old.proj")
    assert project.spec.notices[0].startswith("The training patterns did not come in")
    sim = Simulation(project)
    for run in (sim.run, sim.test, lambda: sim.trace(sim.events(), 0)):
        with pytest.raises(PlusphaseError, match="no patterns yet"):
            run()
    assert not sim.met_criterion
    assert Simulation(paint(project, "patterns", 0, "In", [1, 0, 0, 1])).run().epoch == 12


def test_paths_may_go_by_name_and_plug_ins_may_come_first():
    content = PROJECT.replace(
        b"LeabraProject .projects[0]",
        b"""taPluginBase_List .plugin_deps {
        taPluginDep @[0] { name="Sound"; }; }; LeabraProject .projects[0]""",
    )
    for old, new in (
        (b".projects[0]", b'.projects["my = project"]'),
        (b"LeabraNetwork @[0]", b'LeabraNetwork @["Net"]'),
        (b"networks[0]", b'networks["Net"]'),
        (b"LeabraLayer @[0]", b'LeabraLayer @["In put"]'),
        (b"LeabraLayer @[1]", b'LeabraLayer @["Out"]'),
        (b"layers[0]", b'layers["In put"]'),
    ):
        content = content.replace(old, new)
    assert import_project(content, "old.proj").data == import_project(PROJECT, "old.proj").data


def test_a_schedule_scales_the_learning_rate():
    schedule = b"""lrate=0.04; lrate_sched { interpolate=0; SchedItem @[0] { start_val=1; };
        SchedItem @[1] { start_ctr=2; start_val=0; }; };"""
    project = changed(b"lrate=0.04;", schedule)
    assert (project.spec.training.lrate_schedule, project.spec.notices) == ([(0, 1), (2, 0)], [])
    sim = Simulation(project)
    weights = [sim.step("epoch").weights.values.copy() for _ in range(3)]
    assert not np.array_equal(weights[0], weights[1])
    np.testing.assert_allclose(weights[1], weights[2], atol=1e-6)


def test_a_hidden_layer_that_would_count_its_pattern_takes_k():
    content = PROJECT.replace(b"USE_PCT:", b"USE_PAT_K: k=1:").replace(b"TARGET", b"HIDDEN")
    project = import_project(
        content.replace(b"pct=0.5", b"pct=1").replace(b"KWTA_I", b"KWTA_AVG_I"), "o"
    )
    assert project["leabra.layers.Out.k"] == 1


def test_a_renamed_layer_keeps_its_name_in_weights_files():
    layer = changed(b'name="In"; layer_type', b'name="V4/IT"; layer_type').spec.layers
    assert [each.saved_as for each in layer.values()] == ["V4/IT", None]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"un_geom {x=2: y=1", b"un_geom {x=2000000000: y=2000000000", "limit of 1,000,000 units"),
        (b"un_geom {x=2: y=1", b"un_geom {x=-2: y=-1", "a size of -2 by -1"),
        (b"lrate=0.001", b"lrate=nan", "not a finite number"),
        (b"units { };", SAVED_UNITS.replace(b"0.3", b"nan"), "not a finite number"),
        (b"1;0;0;1; }", b"1;0;x;1; }", "row 2, column 'Out"),
        (b"v2.0", b"v4.0", "up to version 3.0"),
        (b" }; };\n};", b"", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_absurd_projects_are_refused(old, new, cause):
    with pytest.raises(PlusphaseError, match=f"^old.proj: .*{cause}"):
        changed(old, new)


def test_the_original_model_and_task(samples):
    project = open_project(samples / "projects/emergent4_model_and_task.proj")
    sim = Simulation(project)
    assert sizes(project) == [25, 25, 10]
    assert sum(len(c.values) for each in sim.weight_set().layers for c in each.incoming) == 1125
    assert [len(sim.events(name)) for name in project.spec.environments] == [35, 45, 10, 10]
    wanted = {
        **{"wt_mean": 0.25, "wt_spread": 0.2, "savg_cor": 0.5, "hebb": 0, "lrate": 0.01},
        **{"max_cycles": 40, "epochs": 100, "runs": 5, "leabra.layers.Input.k_from_pattern": True},
        **{"leabra.layers.Hidden.k": 6, "leabra.layers.Hidden.kwta": "average"},
        **{"leabra.layers.Output.k": 2, "leabra.layers.Output.kwta": "basic"},
    }
    assert {key: project[key] for key in wanted} == wanted
    tested = project.spec.statistics["gen_cnt"]
    assert (tested.kind, tested.environment, tested.every) == ("errors", "l5c_g10_2_tst", 5)
    assert project.spec.notices[0].startswith("LeabraEpochTest4UnqPatStat: this test")
    assert project.files["lesson.md"].startswith(b"# Exploration")
    sim.run()
    assert len(sim.events()) == 35
    assert sim.final["cnt_err"] == 0


def test_emergents_xor(samples):
    project = open_project(samples / "projects/emergent4_bp_xor.proj")
    assert sizes(project) == [2, 2, 1]
    keys = "algorithm", "lrate", "momentum", "update"
    assert [project[key] for key in keys] == ["backprop", 0.25, 0.9, "online"]


def test_emergent_5s_tutorial_learns(samples):
    project = open_project(samples / "projects/emergent5_ax_tutorial.proj")
    assert sizes(project) == [6, 16, 2]
    assert not any("algorithm" in notice for notice in project.spec.notices)
    sim = Simulation(project)
    sim.run()
    assert sim.final["cnt_err"] == 0


def test_emergent_8s_project_learns_and_repeats_its_own_log(samples, tmp_path):
    imported = open_project(samples / "projects/emergent8_std4.proj")
    project = open_project(save_project(imported, tmp_path).path)
    assert project.spec.algorithm == "xcal"
    assert all(Simulation(project.set(epochs=300), seed).run().met_criterion for seed in range(20))
    # Release 8.1 made the log, without the error modulation that release 8.6 turns on.
    assert any(each.startswith("Hidden: err_mod was saved as off") for each in project.spec.notices)
    sim = Simulation(project.set(auto_hebb_by_error=False)).load_weights(
        samples / "weights/emergent8_std4.wts"
    )
    assert sizes(project) == [4, 4, 4]
    assert sim.events().names == ["checks"]
    assert sim.weight_set().layers[2].incoming[0].values[-1] == pytest.approx(0.367567, abs=1e-6)
    rows = (samples / "tables/emergent8_epoch_log.dat").read_text().splitlines()[1:]
    logged = [float(row.split()[3]) for row in rows]
    np.testing.assert_allclose(sim.run().epoch_log["sum_sse"], logged, atol=1e-5)


def test_the_pdp_xor_project_repeats_the_handbook_run(samples):
    sim = Simulation(open_project(samples / "projects/pdp3_xor_handbook.proj.gz"))
    assert sim.weight_set().layers[2].biases[0] == pytest.approx(0.0716136)
    sim.load_weights(samples / "weights/pdp3_xor_handbook.wts").run()
    errors = sim.epoch_log["sum_sse"]
    assert errors[0] == pytest.approx(1.0507, abs=1e-4)
    assert len(errors) == 289
    assert errors[-1] < 0.04 < errors[-2]


def test_a_pdp_project_may_start_from_a_number_of_epochs():
    stat = b"""NEpochProcess @[0] { loop_stats { LeabraSE_Stat @[0] { tolerance=0.4; }; };"""
    project = import_project(PDP_PROJECT.replace(b"TrainProcess @[0] {", stat), "old.proj")
    assert (project["epochs"], project["max_cycles"]) == (9, 45)
    assert project["statistics.cnt_err.tolerance"] == 0.4


def test_a_pdp_process_is_read_or_reported():
    process = b'NEpochProcess @[0] { name="Many"; epc_ctr {max=50: val=3: }; novel=1;'
    project = import_project(PDP_PROJECT.replace(b"TrainProcess @[0] {", process), "old.proj")
    assert project["epochs"] == 50
    assert "Many: novel = 1 did not come in." in project.spec.notices


def test_timed_events_become_a_trial_for_each_tick():
    content = PDP_PROJECT.replace(b"LeabraSettle @[3] {", b"RBpTrial @[3] { dt=0.5;")
    content = content.replace(b"@.gp[0] {", b"@.gp[0] { end_time=2; interpolate=PUNCTATE;")
    for place, time in ((0, b"0.5"), (1, b"2")):
        content = content.replace(
            b"Event @[%d] {" % place, b"Event @[%d] { time=%b;" % (place, time)
        )
    events = Simulation(import_project(content, "old.proj")).events()
    assert events.pattern("In").tolist() == [[1, 0], [0, 0], [0, 0], [0, 1], [1, 1]]
    assert [each.learn for each in events.treatments] == [True, False, False, True, True]
