"""A cheap check of each shipped project. Tests marked slow run each, which compiles its kernels."""

import pytest

from plusphase import open_project
from plusphase.errors import choose
from plusphase.project.nested import leaves
from plusphase.project.shipped import shipped
from plusphase_app.lesson.commands import parse_link
from plusphase_app.views.registry import STANDARD
from tests.support.typical_seeds import LINK


@pytest.mark.parametrize("name", shipped())
def test_its_lesson_and_cover_name_what_exists(name):
    project = open_project(name)
    spec = project.spec
    views = [*spec.views, *STANDARD, *(title for title, _ in STANDARD.values())]
    views += [view.kind for view in spec.views.values()]
    weights = [*spec.weights, *(each.file for each in spec.weights.values())]
    links = LINK.findall(project.files[spec.lesson].decode())
    assert links
    for command in (each for link in links for each in parse_link(link)):
        if command.view:
            choose("view", command.view, views)
        if command.verb == "load":
            choose("weights", command.name, weights)
        if command.verb == "set" and command.name in project.choices:
            choose("option", command.value, project.choices[command.name].options)
    project.set(dict(leaves(spec.cover.set)))
    assert spec.cover.view in (None, *views)
    assert spec.cover.weights in (None, *weights)
    assert project.path.with_name("picture.png").exists()
