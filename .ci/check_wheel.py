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
    run("python", "-m", "pip", "install", "-q", source)
    names = json.loads(run("plusphase", "list", "--json"))["projects"]
    assert sorted(names) == sorted(path.stem for path in ROOT.glob("projects/*/*.proj"))
    for name in names:
        assert json.loads(run("plusphase", "run", name, "--json"))["runs"][0]["trials"] > 0, name
    run("python", ROOT / "docs" / "make_pictures.py", "--to", folder / "pictures")
    assert all((folder / "pictures" / "projects" / name / "picture.png").exists() for name in names)
    print(f"The installed package runs and opens all {len(names)} projects.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="zażółć hyvää ") as scratch:
        check(Path(scratch), next(iter(sys.argv[1:]), None))
