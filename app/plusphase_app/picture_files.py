"""A drawing as an image, a PNG or an SVG, with no widget involved."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QRectF, QSize
from PySide6.QtGui import QImage, QImageWriter, QPaintDevice, QPainter

from plusphase_app.theme import Theme

PIXEL_RATIO = 2
DOTS_PER_INCH = 96


@dataclass(frozen=True)
class Drawing:
    paint: Callable[[QPainter, QRectF], object]
    size: QSize
    theme: Theme
    provenance: Mapping[str, object]
    """The project, seed and settings, which go into the file's description."""

    def _paint_on(self, device: QPaintDevice) -> None:
        rect = QRectF(0, 0, self.size.width(), self.size.height())
        with QPainter(device) as painter:
            painter.fillRect(rect, self.theme.surface)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.theme.font())
            self.paint(painter, rect)

    def image(self) -> QImage:
        """With twice the pixels each way, to be sharp on a slide."""
        image = QImage(self.size * PIXEL_RATIO, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PIXEL_RATIO)
        self._paint_on(image)
        image.setText("Description", json.dumps(self.provenance))
        return image

    def png(self) -> bytes:
        buffer = QBuffer()
        QImageWriter(buffer, b"png").write(self.image())
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        from PySide6.QtSvg import QSvgGenerator

        buffer, generator = QBuffer(), QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setSize(self.size)
        generator.setViewBox(QRectF(0, 0, self.size.width(), self.size.height()))
        generator.setResolution(DOTS_PER_INCH)
        generator.setTitle(str(self.provenance["project"]))
        generator.setDescription(json.dumps(self.provenance))
        self._paint_on(generator)
        return bytes(buffer.data().data())

    def content(self, suffix: str) -> bytes:
        """For a file with this ending."""
        return self.svg() if suffix.casefold() == ".svg" else self.png()
