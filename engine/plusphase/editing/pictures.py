"""Adding and removing an environment's pictures."""

from plusphase.editing import entries
from plusphase.environments.pictures import Pictures
from plusphase.errors import PlusphaseError, choose
from plusphase.files.names import fresh_name
from plusphase.files.pictures import grey_png
from plusphase.project.nested import Tables
from plusphase.project.project import Project


def _table(project: Project, environment: str) -> Tables:
    """The environment's own keys, with all its pictures, even those that come from `like`."""
    spec = project.spec
    own = spec.environments[name := choose("environment", environment, spec.environments)]
    if not isinstance(own, Pictures):
        raise PlusphaseError(f"{name} is not an environment of pictures.")
    listed = own.in_full(spec).model_dump(mode="json", exclude_unset=True, include={"pictures"})
    return entries.table_of(project, "environments", name) | listed


def add_picture(
    project: Project, environment: str, name: str, content: bytes, category: str | None = None
) -> Project:
    """The project with a picture file's content, which it keeps as a grey PNG."""
    table = _table(project, environment)
    name = fresh_name(name, table["pictures"], "picture")
    file = entries.free_file_name(project, f"{name}.png")
    table["pictures"][name] = {"file": file} | ({"category": category} if category else {})
    if table.get("only"):
        table["only"].append(name)
    files = {file: grey_png(content, name)}
    return entries.change(project, "environments", environment, table, files)


def remove_picture(project: Project, environment: str, name: str) -> Project:
    table = _table(project, environment)
    del table["pictures"][name := choose("picture", name, table["pictures"])]
    for key in table.keys() & {"only", "without"}:
        table[key] = [each for each in table[key] if each != name]
    return entries.change(project, "environments", environment, table)
