"""The seeds that lessons call typical, as in `seed 7 by gen_cnt and unq_pats`.

`python -m tests.support.typical_seeds NAME...` writes the right ones into those lessons, and
into their translations.
"""

import re
import sys

from plusphase import open_project
from plusphase.project.shipped import shipped
from plusphase.runs.typical import typical_run
from plusphase_app.lesson.commands import parse_link
from tests.support.seeds import SEEDS, batch_of

LINK = re.compile(r"<(do:[^>]*)>")


def lesson_file(name):
    return shipped()[name].with_name("lesson.md")


def with_typical_seeds(name):
    """The lesson's text, with each such seed measured under the settings of its own link."""
    opened, batches = open_project(name), {}

    def measured(link):
        project, seeds = opened, []
        for command in parse_link(link[1]):
            if command.verb == "set":
                project = project.set({command.name: command.value})
            elif command.verb == "reset":
                project = project.reset(command.name) if command.name else opened
            elif command.verb == "seed" and command.name:
                if (key := repr(sorted(project.settings.items()))) not in batches:
                    batches[key] = batch_of(project, SEEDS)
                seeds.append(typical_run(batches[key], *command.name.split(" and ")).seed)
        return re.sub(r"seed \d+ by", lambda _: f"seed {seeds.pop(0)} by", link[0])

    return LINK.sub(measured, lesson_file(name).read_text(encoding="utf-8"))


def rewrite(name):
    """A translation has the same links as its original, in the same order."""
    links = [each[0] for each in LINK.finditer(with_typical_seeds(name))]
    for file in lesson_file(name).parent.glob("lesson*.md"):
        between = LINK.split(file.read_text(encoding="utf-8"))[::2]
        text = "".join(words + link for words, link in zip(between, [*links, ""], strict=True))
        file.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    for each in sys.argv[1:]:
        rewrite(each)
