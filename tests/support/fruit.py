"""A small table and a folder of pictures that a network learns at once."""

import numpy as np
from PIL import Image


def fruit_columns(count=120):
    """`size` follows from the mass, and `price` from the mass and the colour."""
    mass = np.linspace(80, 160, count).round(1)
    colour = np.array(["red", "green", "yellow"])[np.arange(count) % 3]
    return {
        "mass": mass,
        "colour": colour,
        "price": (10 * mass + 300 * (colour == "red")).round(),
        "size": np.where(mass < 120, "small", "large"),
    }


def stripe(kind, place, side=40, ink="black"):
    """A bar on white paper, "flat" or "upright"."""
    picture = Image.new("RGB", (side, side), "white")
    picture.paste(ink, (0, place, side, place + side // 5))
    return picture if kind == "flat" else picture.transpose(Image.Transpose.TRANSPOSE)


def stripes(folder, ink="black"):
    for kind in ("flat", "upright"):
        (folder / kind).mkdir(parents=True)
        for place in range(16):
            stripe(kind, place, ink=ink).save(folder / kind / f"{place}.png")
    return folder
