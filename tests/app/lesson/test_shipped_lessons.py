"""Every link of every shipped lesson, clicked in order in the real window."""

import pytest

from plusphase import Simulation
from plusphase_app.lesson.commands import Runner, parse_link
from tests.support.shipped import every_project


def same_weights(a, b):
    return (a.values == b.values).all()


def check(window, command, before):
    """That the command did what it names. `before` is the snapshot from before it."""
    session, name, value = window.session, command.name, command.value
    now, project = session.snapshot, session.project
    match command.verb:
        case "set":
            assert project[name] == before.project.set({name: value})[name]
        case "reset":
            assert (
                project.parameter(name).path not in project.settings
                if name
                else not project.settings
            )
        case "seed":
            assert (now.seed, now.trials) == (int(value), 0)
        case "level":
            assert session.step_level == value.casefold()
        case "pace":
            assert window.chosen_paces[-1] == value.casefold()
        case "load":
            assert same_weights(now.weights, Simulation(project).load_weights(name).weights)
        case "show":
            assert window.workspace.panes.slot(command.view).isVisible()
        case "press":
            check_press(window, command, before)


def check_press(window, command, before):
    now, action = window.session.snapshot, command.name.replace(" ", "_").casefold()
    match None if command.view else action:
        case "init" | "init_same_seed":
            assert (now.trials, now.seed) == (0, before.seed + (action == "init"))
        case "run":
            assert now.done
        case "step":
            assert now.frame is not before.frame
            assert now.trials >= before.trials or now.run_id != before.run_id
        case "stop":
            assert not window.session.running
        case "test":
            assert now.tested is not before.tested
            assert now.tested.environment == (command.value or window.session.tester.environment)
        case "test_trial":
            assert now.showing == "test"
        case "batch_run" | "compare":
            assert now.batch_results is not before.last_batch_results
            assert (now.batch_results.kind, now.batch_results.arrived) == (
                action.removesuffix("_run"),
                now.batch_results.planned,
            )
            assert command.value in ("", now.batch_results.parameter)
        case "what_if":
            assert window.workspace.what_if.isVisible()
        case "restore":
            assert not now.weights.lesioned
        case "present":
            assert now.showing == "present"
        case "reset":
            assert not now.project.settings
        case _:
            panes = window.workspace.panes
            slot = panes.slot(command.view) if command.view else panes.offering(action)
            assert slot.isVisible()
            assert window.offers_called[-1] == (slot.title, action, command.value)


def watch_offer(window, command, monkeypatch):
    panes, action = window.workspace.panes, command.name.replace(" ", "_").casefold()
    if slot := panes.slot(command.view) if command.view else panes.offering(action):
        view = slot.required()
        real = getattr(type(view), action)

        def called(*words):
            real(view, *words)
            window.offers_called.append((slot.title, action, "".join(words)))

        monkeypatch.setattr(view, action, called)


@pytest.mark.parametrize("name", every_project("perceptron", "pattern_associator"))
def test_every_link_does_what_it_names(
    name, bounded, few_seeds, chosen_paces, open_window, settle, click_link, notices, monkeypatch
):
    window = open_window(name)
    window.offers_called = []
    view, begun, checked = window.view("lesson"), [], []

    def check_last():
        if begun:
            command, before = begun.pop()
            check(window, command, before)
            checked.append(command)

    def watched(runner, command):
        check_last()
        if command.verb == "press":
            watch_offer(window, command, monkeypatch)
        begun.append((command, window.session.snapshot))
        return perform(runner, command)

    perform, window.chosen_paces = Runner._perform, chosen_paces
    monkeypatch.setattr(Runner, "_perform", watched)
    assert not view.lesson.faults
    assert view.lesson.links
    assert view.cards
    for number, address in enumerate(view.lesson.links):
        checked.clear()
        click_link(view, number)
        settle(window)
        assert not notices.failures, address
        check_last()
        assert checked == parse_link(address)
        assert not [slot.error for slot in window.workspace.panes.slots.values() if slot.error]
