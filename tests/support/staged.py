"""A small AB-AC project: two lists that give the same cues different answers."""

import numpy as np

from tests.support.building import project_of


def two_lists(**tables):
    def listed(shift):
        cues, answers = np.eye(4).repeat(2, axis=1), np.roll(np.eye(4), shift, axis=1)
        events = {
            f"e{i}": {"Input": cues[i].tolist(), "Output": answers[i].tolist()} for i in range(4)
        }
        return {"kind": "patterns", "events": events}

    layers = {
        "Input": {"size": 8, "role": "input"},
        "Hidden": {"size": 16},
        "Output": {"size": 4, "role": "target"},
    }
    own = {
        "leabra": {"lrate": 0.015},
        "environments": {"AB": listed(0), "AC": listed(1)},
        "statistics": {
            "cnt_err": {"kind": "errors"},
            "ab_err": {"kind": "errors", "environment": "AB", "total": "mean"},
        },
    }
    links = ("Input", "Hidden"), ("Hidden", "Output"), ("Output", "Hidden")
    return project_of(layers, links, [], **own | tables)


def with_experiments():
    stages = {each: {"train": each, "epochs": 200, "until": "cnt_err"} for each in ("AB", "AC")}
    damage = {
        "help": "Errors grow with damage",
        "stages": {"learn": {"train": "AB", "epochs": 15}, "look": {"test": "AB"}},
        "vary": {"lesions": {"hit": {"share": [0, 0.4, 0.8]}}},
        "statistics": ["ab_err"],
    }
    return two_lists(
        stages=stages,
        lesions={"hit": {"layers": ["Hidden"], "share": 0}},
        experiments={"Damage": damage, "Forgetting": {"across": "epoch"}},
    )
