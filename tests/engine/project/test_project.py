import shutil

import pytest

import plusphase
from plusphase import PlusphaseError, Simulation
from plusphase.project.shipped import shipped


@pytest.fixture
def project():
    return plusphase.open_project("model_and_task")


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        (
            'kwta = "average"',
            'kwta = "averge"',
            ["leabra.layers.Hidden.kwta", "mean 'average'", "basic"],
        ),
        ("savg_cor =", "savg_corr =", ["leabra.savg_corr", "mean 'savg_cor'"]),
        ("savg_cor = 0.5", "savg_cor = 5", ["leabra.savg_cor", "less than or equal to 1"]),
        ("savg_cor = 0.5", "savg_cor = nan", ["leabra.savg_cor", "finite"]),
        ('to = "Output"', 'to = "Ouput"', ["projections.Hidden_to_Output.to", "mean 'Output'"]),
        ("layers.Hidden = {", "layers.Hiden = {", ["leabra.layers", "mean 'Hidden'"]),
        ('kind = "sse"', 'kind = "see"', ["statistics.sse.kind", "mean 'sse'"]),
        ("[training]", "[trianing]", ["trianing", "mean 'training'"]),
        ("leabra.hebb = 0.05", "leabra.heb = 0.05", ["options.HEBB_AND_ERR", "mean 'hebb'"]),
        ('default = "PURE_ERR"', 'default = "PURE"', ["choices.learn_rule.default", "PURE_HEBB"]),
        (
            'lrate = "leabra.lrate"',
            'lrate = "leabra.rate"',
            ["controls.lrate", "mean 'leabra.lrate'"],
        ),
        ("Hidden.k = 1", "Hidden.kk = 1", ["statistics.unq_pats.set", "Hidden.k'"]),
        ("format = 1", "format = 2", ["newer plusphase"]),
        ("Hidden = { size = [5, 5] }", "Hidden = {}", ["layers.Hidden.size", "missing"]),
        ("Hidden = { size = [5, 5] }", "Hidden = { size = [9999, 9999] }", ["limit"]),
        ("epochs = 100", "epochs = = 100", ["line"]),
        ('"test.tsv"', '"../test.tsv"', ["outside"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cure(tmp_path, old, new, parts):
    path = (
        shutil.copytree(shipped()["model_and_task"].parent, tmp_path / "p") / "model_and_task.proj"
    )
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(PlusphaseError) as caught:
        Simulation(plusphase.open_project(path))
    for part in ["model_and_task.proj", *parts]:
        assert part in str(caught.value)


def test_a_setting_is_a_choice_a_control_a_key_or_a_path(project):
    changed = project.set(
        {"LEARN_RULE": "pure_hebb", "hidden_k": "3", "gain": "40,5", "training.runs": 2}
    )
    rule = changed.spec.rule
    assert (rule.hebb, rule.layer("Hidden").k, rule.gain, changed.spec.training.runs) == (
        1,
        3,
        40.5,
        2,
    )
    assert project.spec.rule.hebb == 0
    assert changed.reset("gain")["gain"] == 600
    assert changed.set(hidden_k="auto")["hidden_k"] is None


def test_a_choice_takes_back_earlier_settings_but_not_those_beside_it(project):
    assert project.set(hebb=0.3).set(learn_rule="HEBB_AND_ERR")["hebb"] == 0.05
    assert project.set(hebb=0.3, learn_rule="HEBB_AND_ERR")["hebb"] == 0.3
    assert project.set(lrate=0.3).set(learn_rule="HEBB_AND_ERR")["lrate"] == 0.3


def test_an_ambiguous_comma_is_not_guessed(project):
    with pytest.raises(PlusphaseError, match=r"write 1000 or 1\.000"):
        project.set(gain="1,000")


def test_controls_follow_the_algorithm():
    project = plusphase.open_project("fsa")
    backprop = project.set(learn_rule="BACKPROP")
    assert [each.controls["lrate"].path for each in (project, backprop)] == [
        "leabra.lrate",
        "backprop.lrate",
    ]
    assert "hebb" not in backprop.controls
    assert list(project.set(learn_rule="MARKOV").controls) == ["learn_rule", "grammar", "order"]
    assert project.rebuilds(backprop)
    assert not project.rebuilds(project.set(learn_rule="PURE_ERR"))
    with pytest.raises(PlusphaseError, match="no effect"):
        backprop.set(hebb=0.5)


def test_folding_keeps_the_meaning_of_settings(project):
    changed = project.set(learn_rule="HEBB_AND_ERR", hebb=0.2, lrate=0.1)
    folded = changed.folded()
    assert not folded.settings
    assert folded.spec.rule == changed.spec.rule
    assert folded.set(learn_rule="PURE_ERR")["hebb"] == 0
