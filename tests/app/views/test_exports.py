from xml.etree import ElementTree

import pytest

from plusphase_app.views.exporting import drawing_of

WORDS = {
    "genrec": {
        "network": "Hidden",
        "weights": "weight",
        "graph": "cnt_err",
        "events": "A1",
        "logs": "sse",
        "runs": "learned",
    },
    "rl_cond": {"ticks": "CS1", "heat_map": "episode"},
    "fsa": {"automaton": "X", "strings": "guess"},
    "family_trees": {"diagram": "Penelope"},
}


@pytest.mark.parametrize("project", WORDS)
def test_each_view_exports_a_vector_picture_and_a_table(open_window, settle, project):
    window = open_window(project)
    window.session.step("epoch")
    settle(window)
    if "runs" in WORDS[project]:
        window.press("batch_run")
    for kind, word in WORDS[project].items():
        view = window.show_view(kind)
        settle(window)
        parts = list(ElementTree.fromstring(drawing_of(view).svg()).iter())
        assert word in [part.text for part in parts], kind
        assert not any(part.tag.endswith("image") for part in parts), kind
        assert view.table().rows, kind
