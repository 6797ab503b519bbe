"""Images that are drawn once and then copied to the screen."""

import math

from PySide6.QtGui import QImage


def blank_image(width: float, height: float, ratio: float) -> QImage:
    """A transparent one, as sharp as a screen of this device pixel ratio."""
    wide, high = math.ceil(width * ratio), math.ceil(height * ratio)
    image = QImage(wide, high, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    return image
