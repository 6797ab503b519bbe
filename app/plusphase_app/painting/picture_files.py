"""A drawing as an image, or as a PNG, SVG or PDF file."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QFontMetricsF,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)

from plusphase.files.outputs import PDF_CREATOR
from plusphase_app.theme import Theme

PIXEL_RATIO = 2
DOTS_PER_INCH = 96
MARGIN = 12
WRAPPED = Qt.AlignmentFlag.AlignLeft.value | Qt.TextFlag.TextWordWrap.value
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""Characters that XML cannot hold even escaped, but that Qt writes as they come."""


@dataclass(frozen=True)
class Drawing:
    paint: Callable[[QPainter, QRectF], object]
    size: QSize
    theme: Theme
    provenance: Mapping[str, object]
    """How it was made, which goes into the file's description."""
    caption: str = ""
    """The same in words, which go below the picture."""

    @cached_property
    def _caption_rect(self) -> QRectF:
        room = QRectF(MARGIN, self.size.height() + MARGIN / 2, self.size.width() - 2 * MARGIN, 0)
        metrics = QFontMetricsF(self.theme.font(0.9))
        room.setHeight(metrics.boundingRect(room, WRAPPED, self.caption).height())
        return room

    @property
    def _whole(self) -> QRectF:
        height = self._caption_rect.bottom() + MARGIN / 2 if self.caption else self.size.height()
        return QRectF(0, 0, self.size.width(), math.ceil(height))

    def _paint_on(self, device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            painter.fillRect(self._whole, self.theme.surface)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.caption:
                painter.setFont(self.theme.font(0.9))
                painter.setPen(self.theme.muted)
                painter.drawText(self._caption_rect, WRAPPED, self.caption)
            painter.setFont(self.theme.font())
            self.paint(painter, QRectF(0, 0, self.size.width(), self.size.height()))

    def image(self) -> QImage:
        """The drawing with twice the pixels each way, to be sharp on a slide."""
        image = QImage(self._whole.size().toSize() * PIXEL_RATIO, QImage.Format.Format_RGB32)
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
        generator.setSize(self._whole.size().toSize())
        generator.setViewBox(self._whole)
        generator.setResolution(DOTS_PER_INCH)
        generator.setTitle(str(self.provenance["project"]))
        generator.setDescription(json.dumps(self.provenance))
        self._paint_on(generator)
        text = bytes(buffer.data().data()).decode(errors="replace")
        return NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text).encode()

    def pdf(self) -> bytes:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        writer, inches = QPdfWriter(buffer), self._whole.size() / DOTS_PER_INCH
        writer.setResolution(DOTS_PER_INCH)
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
        writer.setPageMargins(QMarginsF())
        writer.setTitle(str(self.provenance["project"]))
        writer.setCreator(PDF_CREATOR)
        self._paint_on(writer)
        return bytes(buffer.data().data())

    def content(self, suffix: str) -> bytes:
        """For a file with this ending."""
        return {".svg": self.svg, ".pdf": self.pdf}.get(suffix.casefold(), self.png)()
