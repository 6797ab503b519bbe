"""The settings that go with saved weights, without which they would answer differently."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from plusphase.errors import PlusphaseError
from plusphase.project.project import Project

SETTINGS = "Settings"
"""Their key among a weights file's notes."""

LEARNING_KEYS = frozenset(
    """lrate lrate_end bias_lrate bias_threshold anneal_epochs momentum decay update rule error
    error_rule hebb savg_cor leak conscience radius radius_end
    error_gain minus_quarter reversal least_product least_sender normalize normalize_tau
    momentum_tau balance balance_high_gain balance_low_gain avg_ss_tau avg_s_tau avg_m_tau
    avg_m_share avg_l_start avg_l_gain avg_l_min avg_l_tau auto_hebb_max auto_hebb_by_error
    balance_from balance_high balance_low bias_mean bias_spread wt_min wt_max
    learn_threshold least_mean tolerance batch_size neighbours shares_input
    burst_gain dip_gain trace trace_decay closed_share nogo_burst_share
    avg_act_tau expected_tau expected_jumps wt_shape
    wt_mean wt_spread symmetric field field_size inhibition""".split()  # noqa: SIM905
)
"""Algorithms' keys that only say how weights start or change. Any other may alter an answer."""
LAYER_KEYS = (
    "size",
    "role",
    "pools",
    "groups",
    "clamp",
    "clamp_phases",
    "copies",
    "fm_hid",
    "fm_prv",
)
"""The keys of layers that alter an answer."""


def alters_answers(path: str, project: Project) -> bool:
    table, key = path.split(".")[0], path.rpartition(".")[2]
    if table == project.spec.algorithm:
        return key not in LEARNING_KEYS and key not in ("layers", "projections")
    if table == "projections":
        return key != "weights" and path.count(".") == 2
    return table in ("algorithm", "lesions") or (table == "layers" and key in LAYER_KEYS)


def settings_note(project: Project) -> str:
    """The options and settings that the network's answers may depend on, as a line of text."""
    settings = {
        name: project[name]
        for name, choice in project.choices.items()
        if any(alters_answers(path, project) for path in choice.paths)
    }
    settings |= {p: value for p, value in project.settings.items() if alters_answers(p, project)}
    return json.dumps(settings, ensure_ascii=False, default=str)


def recipe_note(project: Project, content: bytes) -> str | None:
    """The note of settings for a weights file without one, if the project has its recipe."""
    for recipe in project.spec.weights.values():
        if project.files[recipe.file] == content:
            with suppress(PlusphaseError):
                return settings_note(project.set(recipe.settings))
    return None


def under_saved_settings(
    project: Project, note: str, saved_from: str, kept: Mapping[str, object]
) -> Project:
    """The project as it answered when the note was written, but for the settings in `kept`."""
    try:
        settings = json.loads(note)
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise PlusphaseError(f"its <{SETTINGS}> cannot be read. The file is damaged.")
    since = [
        path
        for path in project.settings.keys() - kept.keys() - settings.keys()
        if alters_answers(path, project) and path in project.parameters
        # A size may have been set in order to take another project's weights.
        if saved_from == project.name or not project.parameters[path].rebuilds
    ]
    with suppress(PlusphaseError):
        project = project.reset(*since) if since else project
    # Choices come first, then the algorithm, which decides what other keys there are.
    for name in sorted(settings, key=lambda name: (name not in project.choices, "." in name)):
        known = name in project.parameters and name not in kept
        if known and (name in project.choices or alters_answers(name, project)):
            with suppress(PlusphaseError):
                changed = project.set({name: settings[name]})
                if not kept.keys() <= changed.settings.keys():
                    changed = replace(changed, settings={**changed.settings, **kept})
                if _answer_settings(changed) != _answer_settings(project):
                    project = changed
    return project


def _answer_settings(project: Project) -> dict[str, object]:
    return {p: each.value for p, each in project.parameters.items() if alters_answers(p, project)}
