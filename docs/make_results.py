"""Write docs/results.md from the figures that the slow tests in tests/projects record.

`python docs/make_results.py [PROJECT ...]` runs those projects' tests and rewrites their rows.
With `--from FILE`, it reads what `pytest -m slow --junitxml FILE` recorded instead.
"""

import argparse
import inspect
import json
import re
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from plusphase.project.shipped import catalogue, shipped

PAGE = Path(__file__).with_name("results.md")
TESTS = Path(__file__).parents[1] / "tests" / "projects"
METHOD = """\
# Results

Each row is measured by a test in `tests/projects`, which also asserts the outcome.
`python docs/make_results.py [PROJECT ...]` runs those tests and writes this page.

A project runs as it ships, unless the row names a setting. Two figures joined by "and" are for
seeds 0–19 and for seeds 100–119, and each is a mean (± sd) over its twenty runs, or a count of
them, unless the row says otherwise. Slashes separate the cases that the claim lists. Large projects
are measured on three seeds, and a project that draws nothing at random is run once. One seed gives
the same figures on every machine.

The source's figure comes from the paper, book or program that the project follows, and "Go" is
the textbook's own program. Our patterns are our own, so expect the same effect, not the same
number. The cell is empty where the source gives no figure.
"""
HEADER = "| Project | Claim | Source's figure | Ours |\n|---|---|---|---|\n"

Rows = dict[str, list[str]]
"""The lines of the table, by project."""


class Choosing:
    """A pytest plug-in that keeps the tests that record, and that name one of these projects."""

    def __init__(self, names: list[str]) -> None:
        self.names = names

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if "result" in item.fixturenames and self.wants(item)]

    def wants(self, item: pytest.Function) -> bool:
        named = re.findall(r'"(\w+)"', inspect.getsource(item.function))
        named += [item.path.stem.removeprefix("test_"), *re.findall(r"\w+", item.name)]
        return not set(self.names).isdisjoint(named)


def recorded(reports: list[Path]) -> Rows:
    cases = [case for each in reports for case in ElementTree.parse(each).iter("testcase")]
    found = []
    for case in cases:
        failed = case.find("failure") is not None or case.find("error") is not None
        if failed and case.attrib["classname"].startswith("tests.projects."):
            sys.exit(f"{case.attrib['name']} failed, so {PAGE.name} is left as it was")
        for each in case.findall("properties/property[@name='result']"):
            found.append(json.loads(each.attrib["value"]))
    figures: dict[tuple[str, str, str], list[str]] = {}
    # In the order of the source, because parallel tests finish in any order.
    for _, row in sorted(found, key=lambda each: each[0]):
        figures.setdefault((row["project"], row["claim"], row["source"]), []).append(row["ours"])
    rows: Rows = {}
    for (project, claim, source), ours in figures.items():
        cells = [f"`{project}`", claim, source, " and ".join(ours)]
        line = " | ".join(cell.replace("|", r"\|") for cell in cells)
        rows.setdefault(project, []).append(f"| {line} |\n")
    return rows


def measured(names: list[str]) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.xml"
        options = ["-q", "-m", "slow", "--junitxml", str(report), str(TESTS)]
        if pytest.main(options, [Choosing(names)]) != pytest.ExitCode.OK:
            sys.exit(f"The tests did not pass, so {PAGE.name} is left as it was")
        return recorded([report])


def written() -> Rows:
    rows: Rows = {}
    for line in re.finditer(r"^\| `(\w+)` \|.*\n", PAGE.read_text(encoding="utf-8"), re.M):
        rows.setdefault(line[1], []).append(line[0])
    return rows


def page(rows: Rows) -> str:
    tables: dict[str, list[str]] = {}
    for entry in catalogue():
        tables.setdefault(entry.course, []).extend(rows.get(entry.name, []))
    parts = [f"## {course}\n\n{HEADER}{''.join(lines)}" for course, lines in tables.items()]
    return "\n".join([METHOD, *parts])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", metavar="PROJECT")
    parser.add_argument("--from", dest="reports", action="append", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    names = arguments.projects or list(shipped())
    if unknown := sorted(set(names) - set(shipped())):
        parser.error(f"no shipped project is called {unknown[0]}")
    new = recorded(arguments.reports) if arguments.reports else measured(names)
    new = {name: lines for name, lines in new.items() if name in names}
    PAGE.write_text(page(written() | new), encoding="utf-8", newline="\n")
    if missing := [name for name in names if name not in new]:
        print(f"Nothing was recorded for {', '.join(missing)}, so those rows are as they were.")
