import re
import runpy
import shlex
from pathlib import Path

import pytest

from plusphase.project.plugins import ALGORITHMS, ENVIRONMENTS, PATTERNS
from tests.support.command import command
from tests.support.pages import PAGES, ROOT, blocks

LARGE = re.compile(r'load\("(ss|sem)"\)')
"""Such examples need kernels that no quick test compiles."""
WITH_EXAMPLES = [
    page for page in PAGES if {"python", "console"} & {each[0] for each in blocks(page)}
]


def sections(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for registry in (ALGORITHMS, ENVIRONMENTS, PATTERNS):
        monkeypatch.setattr(registry, "_parts", dict(registry._parts))
    names = {}
    for language, text in blocks(page):
        if LARGE.search(text):
            continue
        if language == "python":
            exec(text, names)
        elif language == "console":
            for line in re.findall(r"^\$ plusphase (.*)", text, re.M):
                status, _, err = command(*shlex.split(line))
                assert status == 0, f"{line}: {err}"
        elif named := re.match(r"# (\S+\.proj)\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")


@pytest.mark.slow
def test_the_examples_with_large_networks_run():
    large = [text for page in PAGES for _, text in blocks(page) if LARGE.search(text)]
    assert large
    for text in large:
        exec(text, {})


def test_the_semester_and_the_list_of_projects_name_every_project():
    shipped = [each.stem for each in (ROOT / "projects").glob("*/*.proj")]
    for page in ("teaching.md", "projects.md"):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert [name for name in shipped if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for file, section in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not section or section in sections(target), f"{file}#{section}"


def test_the_architecture_names_only_files_that_exist():
    files = [
        each.as_posix() + "/" * each.is_dir()
        for top in ("app", "engine", "tests", "docs")
        for each in (ROOT / top).rglob("*")
    ]
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`([\w/]+(?:/|\.py))`", text))
    assert len(named) > 20
    assert [name for name in named if not any(f.endswith(f"/{name}") for f in files)] == []


def test_the_parameter_reference_is_current():
    maker = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert maker["PAGE"].read_text(encoding="utf-8") == maker["page"](), (
        "run docs/make_reference.py"
    )
