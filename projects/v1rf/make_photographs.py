"""Writes this project's photographs in grey: `python make_photographs.py`, with scikit-image."""

from importlib.resources import files
from pathlib import Path

from plusphase.files.pictures import grey_png

PHOTOGRAPHS = {"cameraman": "camera", "cat": "chelsea", "coffee": "coffee", "brick": "brick"}

if __name__ == "__main__":
    for name, source in PHOTOGRAPHS.items():
        content = (files("skimage") / "data" / f"{source}.png").read_bytes()
        Path(__file__).with_name(f"{name}.png").write_bytes(grey_png(content, name))
