"""Build the Windows installer and the wheel. It needs Linux, micromamba and NSIS."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import bundle, notices, nsis

TOOLS = {
    "makensis": "sudo apt install nsis",
    "micromamba": "see https://mamba.readthedocs.io",
}


def build(work: Path, out: Path, fast: bool) -> list[Path]:
    folder = work / "bundle"
    print("Building the wheel", flush=True)
    wheel = bundle.build_wheel(work / "wheel")
    print("Gathering Python and the libraries", flush=True)
    parts = bundle.add_python(folder / "python", work / "windows")
    site = bundle.add_libraries(folder / "python", wheel)
    notices.write(folder / "Licences.txt", [*notices.wheels_in(site), *parts])
    print("Compiling to bytecode", flush=True)
    bundle.compile_bytecode(folder / "python", work / "linux")
    print("Compressing", flush=True)
    installer = nsis.pack(folder, wheel.name.split("-")[1], work, fast)
    out.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.move(each, out / each.name)) for each in (installer, wheel)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m app.installer", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("dist"), help="the folder (default: dist)")
    parser.add_argument("--fast", action="store_true", help="compress less, for a trial")
    options = parser.parse_args()
    if missing := [f"{tool} ({how})" for tool, how in TOOLS.items() if not shutil.which(tool)]:
        sys.exit(f"The installer cannot be built without {' and '.join(missing)}.")
    with tempfile.TemporaryDirectory() as work:
        try:
            made = build(Path(work), options.out, options.fast)
        except (subprocess.CalledProcessError, notices.NoLicenceError) as error:
            sys.exit(f"The installer was not built. {error}")
    for path in made:
        print(f"{path}  {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
