"""Install the built wheel alone, in a path with spaces and accents, and use every project.

With an argument, such as a git URL, install that instead.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
PICTURED = ["genrec", "digits", "faces"]
"""Between them they train, read a table, load weights and draw in the window."""
A_TRIAL_OF_EACH = """
import sys, plusphase
for name in sys.argv[1:]:
    assert plusphase.load(name).run_trials(1).trials == 1, name
"""
FILES = """
import json, importlib.metadata
print(json.dumps([each.as_posix() for each in importlib.metadata.files("plusphase")]))
"""
PACKAGES = {
    "plusphase": "engine/plusphase",
    "plusphase_app": "app/plusphase_app",
    "plusphase_projects": "projects",
}


def source_files() -> set[str]:
    """Each file of the packages, by the name that it has once installed."""
    return {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for package, folder in PACKAGES.items()
        for path in (ROOT / folder).rglob("[!.]*")
        if path.is_file() and path.suffix != ".pyc"
    }


def check(folder: Path, source: str | None) -> None:
    venv.create(folder / "venv", with_pip=True)
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *arguments: str | Path) -> str:
        return subprocess.check_output([scripts / program, *arguments], cwd=folder, text=True)

    if source is None:
        # From a copy, so that files left by an earlier build cannot stand in for missing ones.
        unwanted = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
        copy = shutil.copytree(ROOT, folder / "source", ignore=unwanted)
        run("python", "-m", "pip", "wheel", "-q", "--no-deps", copy)
        shutil.rmtree(copy)
        source = str(next(folder.glob("*.whl")))
    run("python", "-m", "pip", "install", "-q", "--no-compile", source)
    names = json.loads(run("plusphase", "list", "--json"))["projects"]
    assert sorted(names) == sorted(path.stem for path in ROOT.glob("projects/*/*.proj"))
    missing = source_files() - set(json.loads(run("python", "-c", FILES)))
    assert not missing, sorted(missing)
    run("python", "-c", A_TRIAL_OF_EACH, *names)
    assert json.loads(run("plusphase", "run", PICTURED[0], "--json"))["runs"][0]["trials"] > 0
    run("python", ROOT / "docs" / "make_pictures.py", "--to", folder / "pictures", *PICTURED)
    assert len(list(folder.glob("pictures/projects/*/picture.png"))) == len(PICTURED)
    print(f"The installed package has all its files, and runs all {len(names)} projects.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="zażółć hyvää ") as scratch:
        check(Path(scratch), next(iter(sys.argv[1:]), None))
