import json

import pytest

from plusphase.project.shipped import shipped


@pytest.fixture
def result(request, record_property):
    """Records a figure for docs/results.md, which `python docs/make_results.py` writes.

    Only slow tests record, so a test may also have a quick variant on a few seeds.
    Variants that give the same claim, such as two blocks of seeds, share one row.
    """

    def record(project, claim, *, ours, source=""):
        assert project in shipped()
        if request.node.get_closest_marker("slow"):
            file, line, _ = request.node.location
            place = [file, line, request.node.name]
            row = {"project": project, "claim": claim, "source": source, "ours": str(ours)}
            record_property("result", json.dumps([place, row]))

    return record


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that records is slow, unless one of its variants is.

    These tests go first, as they are long, and leave runs that the typical seeds' tests need too.
    """
    items.sort(key=lambda item: "result" not in getattr(item, "fixturenames", ()))
    recording = [item for item in items if "result" in getattr(item, "fixturenames", ())]
    marked = {item.function for item in recording if item.get_closest_marker("slow")}
    for item in recording:
        if item.function not in marked:
            item.add_marker(pytest.mark.slow)
