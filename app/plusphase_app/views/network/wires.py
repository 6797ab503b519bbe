"""The look for small networks: round units, and a line for every connection."""

import math
import re
from collections import Counter

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QRadialGradient

from plusphase.arrays import Doubles
from plusphase.network.layout import Layout
from plusphase.network.weights import Weights
from plusphase_app.painting.grid import cell_numbers, ink_on
from plusphase_app.painting.strokes import centered, draw_box, polygon
from plusphase_app.painting.text import (
    CENTER,
    LEFT,
    RIGHT,
    draw_text,
    fitting_font,
    line_height,
    text_width,
)
from plusphase_app.theme import Theme
from plusphase_app.views.network.layer_drawing import draw_crosses, draw_layer_name
from plusphase_app.views.network.routes import draw_routes
from plusphase_app.views.network.scene import Picture, Wire
from plusphase_app.views.network.wire_placement import LONGEST_UNROLLED, WirePlacement
from plusphase_app.views.network.wire_shapes import (
    arrow,
    passes_behind,
    segments,
    strength,
    wire_colors,
    wire_path,
)

MOST_NUMBERED = 8
NUMBER_PLACES = (0.27, 0.5, 0.72, 0.2, 0.35, 0.6, 0.13, 0.8, 0.06)
"""Shares of a wire's length at which its weight may be written, the best first."""
MOST_FLASHING, CROWD = 12, 100
SMOOTH = QPainter.RenderHint.Antialiasing
FULL_FLASH = 0.03
"""The change in a wire's strength that flashes at full brightness."""


class Wires(WirePlacement):
    def __init__(
        self, layout: Layout, area: QRectF, theme: Theme, biases: bool = False, margin: bool = True
    ) -> None:
        super().__init__(layout, area, theme, biases, margin)
        self.titled = True
        self.wires: list[Wire] = []
        self._wiring: object = None

    def _connect(self, weights: Weights) -> None:
        """List the wires, with their paths and where their weights and senders stand."""
        layout, radius = self.layout, self.unit / 2
        self._wiring, self.wires, self._paths = weights.wiring, [], list[Doubles]()
        self._number_spots: dict[Wire, list[QPointF]] = {}
        places, senders, headed = [], [], []
        pairs = Counter(frozenset((p.sender, p.receiver)) for p in layout.projections.values())
        for name, each in layout.projections.items():
            rise = self._level[each.receiver] - self._level[each.sender]
            shared = pairs[frozenset((each.sender, each.receiver))] > 1
            for receiver, sender in np.argwhere(~np.isnan(weights.matrix(name))).tolist():
                ends = self._centers[each.sender][sender], self._centers[each.receiver][receiver]
                level = abs(ends[0][1] - ends[1][1]) < 1 and self._shapes[each.sender][1] == 1
                bow = (0.9 if ends[0][0] < ends[1][0] else -1.7) * level + 2 * (abs(rise) > 1)
                if each.sender == each.receiver and not level:
                    bow = 1.25 * passes_behind(*ends, self._centers[each.sender], radius)
                self._paths.append(wire_path(*ends, radius, 0.3 * (shared and not level), bow))
                self.wires.append(Wire(name, sender, each.receiver, receiver))
                places.append(weights.place(name, sender, receiver))
                senders.append(layout.spans[each.sender].start + sender)
                headed.append(0 if rise > 0 else 1 if rise == 0 else 2)
        self._places, self._senders = np.array(places, np.int64), np.array(senders, np.int64)
        self._bias_places = np.array([p for n in self._biased for p in layout.places(n)], np.int64)
        for name in self._biased:
            for unit, center in enumerate(self._centers[name]):
                self._paths.append(center - np.array([[1.9 * radius, 0], [radius, 0]]))
                self.wires.append(Wire(None, 0, name, unit))
        self._heads = headed + [0] * len(self._bias_places)
        """0 for none, 1 for a wire within a row, 2 for feedback, which is also dashed."""
        self._lines = [[QLineF(*row) for row in segments(path).tolist()] for path in self._paths]
        self._segments = np.concatenate([np.zeros((0, 4)), *map(segments, self._paths)])
        self._owners = np.repeat(np.arange(len(self.wires)), [len(each) for each in self._lines])
        crowd = min(1, 5 / math.sqrt(len(self.wires) + 1))
        self.widest = max(min(0.2 * self.unit, 0.9 * self.line) * crowd, 2.5)
        self._strokes, self._arrowheads = list(self._lines), dict[int, QPolygonF]()
        for index in np.flatnonzero(self._heads).tolist():
            dash = 0.6 * self.line * (1 + 2 * (len(self.wires) > CROWD)) * (self._heads[index] == 2)
            self._strokes[index], self._arrowheads[index] = arrow(
                self._lines[index], 4 + self.widest, dash
            )

    def _read(self, weights: Weights) -> Doubles:
        return np.append(weights.values[self._places], weights.bias[self._bias_places]).astype(
            float
        )

    def _signed(self, weights: Weights, picture: Picture) -> Doubles:
        values = self._read(weights)
        return np.copysign(strength(values, picture.frame.weight_limits), values).clip(-1, 1)

    def center(self, layer: str, unit: int) -> QPointF:
        return QPointF(*self._centers[layer][unit])

    def unit_at(self, point: QPointF) -> tuple[str, int] | None:
        for name, centers in self._centers.items():
            apart = np.hypot(*(centers - (point.x(), point.y())).T)
            if apart.min() <= self.unit / 2 + 1:
                return name, int(apart.argmin())
        return None

    def wire_at(self, point: QPointF) -> Wire | None:
        if not self.wires:
            return None
        start, step = self._segments[:, :2], self._segments[:, 2:] - self._segments[:, :2]
        offset = (point.x(), point.y()) - start
        along = ((offset * step).sum(1) / (step * step).sum(1).clip(1e-9)).clip(0, 1)
        apart = np.hypot(*(offset - along[:, None] * step).T)
        near = apart.min() <= self.widest / 2 + 5
        return self.wires[self._owners[apart.argmin()]] if near else None

    def spot(self, wire: Wire, share: float = 0.3) -> QPointF:
        """A point part of the way along a wire."""
        lines = self._lines[self.wires.index(wire)]
        return lines[int(share * len(lines))].pointAt(share * len(lines) % 1)

    def mark(self, painter: QPainter, layer: str, unit: int, color: QColor) -> None:
        radius = self.unit / 2 + 1.5 * self.theme.line_width
        painter.setPen(QPen(color, self.theme.line_width + 1))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(self.center(layer, unit), radius, radius)

    def mark_wire(self, painter: QPainter, wire: Wire) -> None:
        if wire in self.wires:
            index = self.wires.index(wire)
            share = self._drawn[index : index + 1]
            width, path = 1 + (self.widest - 1) * abs(share[0]), polygon(*self._paths[index].T)
            own = wire_colors(share, np.ones(1), self.theme)[0]
            for color, edge in ((self.theme.text, 8), (self.theme.surface, 4), (own, 0)):
                painter.setPen(QPen(color, width + edge, c=Qt.PenCapStyle.FlatCap))
                painter.drawPolyline(path)

    def draw(self, painter: QPainter, picture: Picture) -> None:
        if picture.weights.wiring is not self._wiring:
            self._connect(picture.weights)
        draw_routes(painter, self.routes, self.theme)
        colors = {
            name: picture.shown.scale.pixels(picture.values(name), self.theme).tolist()
            for name in self.places
        }
        for name in self.places:
            self._draw_glow(painter, name, picture)
        self._draw_wires(painter, picture)
        for name in self.places:
            self._draw_units(painter, name, [QColor(*each) for each in colors[name]], picture)
        if (chosen := picture.selection) and chosen.layer in self.places:
            every = range(self.layout.layers[chosen.layer].count)
            for unit in every if chosen.unit is None else [chosen.unit]:
                self.mark(painter, chosen.layer, unit, self.theme.selection)

    def _lit(self, picture: Picture) -> Doubles:
        """What each wire carries; with weights on show, whether it is one of them."""
        frame, shown, chosen = picture.frame, picture.shown, picture.selection
        if shown.projections and chosen:
            end = 3 if shown.name.startswith("r.") else 1
            own = [w.projection in shown.projections and w[end] == chosen.unit for w in self.wires]
            return np.array(own, float)
        act = shown.values if shown.name in ("act_m", "act_p") else frame.units["act"]
        carried = np.nan_to_num(abs(act[self._senders])).clip(0, 1)
        return np.append(carried, np.ones(len(self._bias_places))).astype(float)

    def _draw_wires(self, painter: QPainter, picture: Picture) -> None:
        theme, signed = self.theme, self._signed(picture.weights, picture)
        lit, cut = self._lit(picture), ~picture.weights.is_live(self._places)
        widths = (1 + (self.widest - 1) * abs(signed)).tolist()
        self._drawn = np.nan_to_num(signed)
        colors = wire_colors(self._drawn, lit, theme)
        pen = QPen(theme.text, 1, c=Qt.PenCapStyle.FlatCap)
        if picture.flash and picture.earlier and picture.earlier.wiring is self._wiring:
            change = np.nan_to_num(abs(signed - self._signed(picture.earlier, picture)))
            flash = np.sqrt(change / FULL_FLASH).clip(0, 1) * picture.flash
            for index in np.argsort(flash)[-MOST_FLASHING:].tolist():
                if flash[index] > 0.1:
                    halo = theme.selection
                    halo.setAlphaF(0.6 * flash[index])
                    pen.setColor(halo)
                    pen.setWidthF(widths[index] + 3 + 0.4 * self.widest)
                    painter.setPen(pen)
                    painter.drawLines(self._lines[index])
        order = np.argsort(lit + 0.5 * abs(signed), kind="stable").tolist()
        for rank, index in enumerate(order):
            if index < len(cut) and cut[index]:
                continue
            pen.setColor(colors[index])
            pen.setWidthF(max(widths[index] * (0.55 if self._heads[index] else 1), 1))
            painter.setPen(pen)
            # Smoothing takes most of the time, so in a crowd only the boldest wires get it.
            painter.setRenderHint(SMOOTH, len(order) - rank <= CROWD)
            painter.drawLines(self._strokes[index])
            painter.setRenderHint(SMOOTH)
            if head := self._arrowheads.get(index):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colors[index])
                painter.drawConvexPolygon(head)
        side = max(0.22 * self.unit, self.widest + 2)
        for index in range(len(cut), len(self.wires)):
            at, half = self._lines[index][0].p1(), 0.45 * side
            corners = ((-half, 0), (0, -half), (half, 0), (0, half))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors[index] if self._drawn[index] else theme.border)
            painter.drawConvexPolygon([at + QPointF(*each) for each in corners])
        if len(cut) <= MOST_NUMBERED and self.unit > 2.3 * self.line:
            self._draw_numbers(painter, self._read(picture.weights))

    def _draw_numbers(self, painter: QPainter, values: Doubles) -> None:
        """Each weight on its wire, unless it would cover another's."""
        theme, taken = self.theme, list[QRectF]()
        painter.setFont(theme.font(min(self.unit / self.line / 4, 1.25)))
        line = line_height(painter)
        for wire, value in zip(self.wires, values.tolist(), strict=True):
            text = f"{value:.{1 if abs(value) >= 10 else 2}f}".replace("-", "−")[:8]
            if wire.projection is None:
                at = self.spot(wire, 0) - QPointF(0, 0.14 * self.unit + 0.6 * line)
                rect = centered(at, text_width(painter, text), line)
                rect.moveRight(min(rect.right(), at.x() + 0.42 * self.unit))
                draw_text(painter, rect, text, theme.muted, CENTER)
                continue
            for spot in self._spots_for_number(wire):
                rect = centered(spot, text_width(painter, text) + line / 2, line)
                if not any(map(rect.intersects, taken)):
                    taken.append(rect)
                    draw_box(painter, rect, theme.surface, theme.border, 1, line / 2)
                    draw_text(painter, rect, text, theme.text, CENTER)
                    break

    def _spots_for_number(self, wire: Wire) -> list[QPointF]:
        """Those on a crossing come last, where a number would seem to be either wire's."""
        if wire not in self._number_spots:
            along = np.linspace(0, 0.99, 60).tolist()
            others = (each for each in self.wires if each != wire and each.projection)
            points = [self.spot(each, share) for each in others for share in along]

            def crowding(spot: QPointF) -> float:
                return -min([0.7 * self.line, *(QLineF(spot, each).length() for each in points)])

            spots = (self.spot(wire, share) for share in NUMBER_PLACES)
            self._number_spots[wire] = sorted(spots, key=crowding)
        return self._number_spots[wire]

    def _draw_glow(self, painter: QPainter, name: str, picture: Picture) -> None:
        values, reach = np.nan_to_num(picture.values(name)), 0.85 * self.unit
        shares = (abs(values) / picture.shown.scale.high).clip(0, 1)
        painter.setPen(Qt.PenStyle.NoPen)
        for unit in np.flatnonzero(shares > 0.3).tolist()[:LONGEST_UNROLLED]:
            color = QColor("#ffa51f" if values[unit] > 0 else "#4da3ff")
            glow = QRadialGradient(self.center(name, unit), reach)
            for place, alpha in ((0.55, 0.42), (0.75, 0.13), (1, 0)):
                color.setAlphaF(alpha * shares[unit])
                glow.setColorAt(place, color)
            painter.setBrush(glow)
            painter.drawEllipse(glow.center(), reach, reach)

    def _draw_units(
        self, painter: QPainter, name: str, colors: list[QColor], picture: Picture
    ) -> None:
        theme, unit, line, place = self.theme, self.unit, self.line, self.places[name]
        clamp, lesioned = picture.clamps.get(name), picture.lesioned(name)
        fills = [each if each.alpha() else theme.surface for each in colors]
        cells = [centered(self.center(name, index), unit, unit) for index in range(len(fills))]
        ring = min(1.4 * theme.line_width, unit / 10)
        painter.setPen(QPen(theme.text, ring) if clamp == "hard" else QPen(theme.border, ring / 2))
        for cell, fill in zip(cells, fills, strict=True):
            painter.setBrush(fill)
            painter.drawEllipse(cell)
        names = self.layout.layers[name].units
        texts = [cell_numbers(np.where(lesioned, np.nan, picture.values(name)))]
        if unit < 2.2 * line:
            texts = [[re.sub(r"\b0\.", ".", each) for each in texts[0]]]
        if self._lettering.name_lines and name in self._named:
            self._draw_names(painter, name)
        elif names:
            texts = [names, *texts] if unit > 2.2 * line else [names]
        for row, each in enumerate(texts):
            shift = (row - (len(texts) - 1) / 2) * max(0.34 * unit, 0.8 * line)
            spots = [cell.center() + QPointF(0, shift) for cell in cells]
            high = max(0.32 * unit, min(line, 0.7 * unit) / len(texts) ** 0.4)
            self._write(painter, spots, each, 0.88 * unit, high, list(map(ink_on, fills)))
        draw_crosses(painter, [cells[index] for index in np.flatnonzero(lesioned)], theme)
        if self.titled or name not in self._overhanging:
            align = RIGHT if place.title_beside else LEFT
            draw_layer_name(painter, place.title, name, clamp, theme, align)

    def _draw_names(self, painter: QPainter, name: str) -> None:
        """Outside the units, on alternate lines if the row is crowded and they are long."""
        level, pitch = self._level[name], self.places[name].grid.cell_width
        short = self._name_width(name) < 0.7 * pitch
        lines = 1 if short else self._name_lines(self._lettering, name, self.unit)
        row = self._rows[level]
        first = sum(self._shapes[other][0] for other in row[: row.index(name)])
        spots = []
        for unit, (x, y) in enumerate(self._centers[name].tolist(), first):
            out = self.unit / 2 + self._lift(name) + (0.7 + 0.8 * (unit % lines)) * self.line
            spots.append(QPointF(x, y - out if level else y + out))
        high = self.line * (0.8 if self._lettering.titles_outside else 1)
        self._write(painter, spots, self.layout.layers[name].units, lines * pitch - 4, high)

    def _write(
        self,
        painter: QPainter,
        spots: list[QPointF],
        texts: list[str],
        width: float,
        height: float,
        inks: list[QColor] | None = None,
    ) -> None:
        """A text at each spot, all of one size, or none if they do not fit."""
        longest = max([*texts, ".00" * bool(inks and texts[0][-1:].isdigit())], key=len)
        bold = self.theme.font(bold=True)
        # A leading point lies low, where a circle is narrower.
        widths = (0.85 * width, width) if inks and longest.startswith(".") else (width,)
        fonts = (fitting_font(bold, longest, each, 1.2 * height, 1.7) for each in widths)
        font = next((each for each in fonts if each is not None), None)
        if font is not None or inks is None:
            painter.setFont(font or self.theme.font())
            for index, (spot, text) in enumerate(zip(spots, texts, strict=True)):
                ink = inks[index] if inks else self.theme.text
                draw_text(painter, centered(spot, width + 4, height), text, ink, CENTER)

    def draw_key(self, painter: QPainter, rect: QRectF, picture: Picture, theme: Theme) -> None:
        """Sample wires, ending at the right of the rectangle, and what else the picture has."""
        line, (low, high) = rect.height(), picture.frame.weight_limits
        samples = [high / 10, high / 2, high] if math.isfinite(high) else [-4, -1, 1, 4]
        samples = [each for each in samples if each >= low]
        painter.setFont(theme.font())
        texts = [f"{each:g}".replace("-", "−") for each in samples]
        widths = [text_width(painter, each) + 1.6 * line for each in texts]
        marks = ["◆ bias"] * bool(self._biased) + ["dashed: feedback"] * (2 in self._heads)
        wordings = [" · ".join([*marks[:count], "weight"]) for count in (2, 1, 0)]
        room = rect.width() - sum(widths) - line / 2
        words = next((each for each in wordings if text_width(painter, each) <= room), "")
        left = rect.right() - sum(widths)
        draw_text(painter, QRectF(rect.left(), rect.top(), room, line), words, theme.muted, RIGHT)
        signed = np.copysign(strength(np.array(samples, float), (low, high)), samples)
        colors, y = wire_colors(signed, np.ones(len(signed)), theme), rect.top() + line / 2
        for text, wide, share, color in zip(texts, widths, abs(signed), colors, strict=True):
            painter.setPen(QPen(color, 1 + (self.widest - 1) * share, c=Qt.PenCapStyle.FlatCap))
            painter.drawLine(QLineF(left, y, left + line, y))
            draw_text(painter, QRectF(left + 1.2 * line, rect.top(), wide, line), text, theme.muted)
            left += wide
