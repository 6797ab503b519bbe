"""Above the network: its phases, the verdict on its guess, and the event."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from plusphase.network.frame import Frame
from plusphase_app.painting.strokes import draw_box, mixed
from plusphase_app.painting.text import CENTER, RIGHT, draw_text, line_height, text_width
from plusphase_app.theme import Theme
from plusphase_app.views.network.guess import Verdict

MEANINGS = {
    "minus": "the network guesses",
    "plus": "it sees the outcome",
    "forward": "activity flows up",
    "backward": "errors flow back",
    "answer": "the network responds",
    "settle": "activity comes to rest",
    "compete": "the nearest unit wins",
    "predict": "the model guesses",
    "count": "it sees the outcome",
    "learn": "weights may change",
}
UNTAUGHT = MEANINGS | {"minus": "the network responds", "plus": "then weights change"}
"""Where no layer is held to a target, there is neither a guess nor a right answer to see."""
ROOMY = 27
"""From this height, in lines, the phases are written with their meanings."""


@dataclass(frozen=True)
class Status:
    frame: Frame
    verdict: Verdict | None = None
    judged: bool = False
    """Whether to keep room for a verdict."""
    hint: str = ""
    """It takes the event's place."""
    preview: bool = False
    learns: bool = True
    """If not, only the phases of a test are written."""
    untrained: bool = False
    """Whether the preview is of a network that has learned nothing."""


def draw_banner(
    painter: QPainter, area: QRectF, status: Status, theme: Theme
) -> tuple[float, dict[str, QRectF]]:
    """At the top of the area. Gives its lower edge, and where each phase is written."""
    line = line_height(painter)
    size = min(max(min(area.width() / 26, area.height() / ROOMY) / line, 1), 1.5)
    roomy = area.height() >= ROOMY * line
    row = QRectF(area.left(), area.top(), area.width(), line * (size + (1.75 if roomy else 0.45)))
    told = QRectF(area.left(), row.bottom() + line / 4, area.width(), line * 1.15)
    if not roomy and area.width() > 36 * line:
        told = row.adjusted(18 * line, 0, 0, 0)
        row.setWidth(17.5 * line)
    painter.setFont(theme.font(size * (1.15 if roomy else 1), bold=True))
    gap = line / 3
    if status.judged:
        wide = text_width(painter, "✗ wrong") + line
        long = text_width(painter, "✗ guess is wrong") + 1.5 * line
        wide = long if row.width() > 3 * long else wide
        badge = row.adjusted(row.width() - wide, 0, 0, 0)
        _draw_verdict(painter, badge, status.verdict, theme, wide == long)
        row.setRight(badge.left() - gap)
    frame = status.frame
    phases = frame.phases if status.learns else frame.phases[: frame.test_phases]
    present = frame.phase if frame.phase in (*phases, "") else phases[-1]
    if phases == ("minus",):  # the name means nothing without a plus phase
        phases, present = ("settle",), present and "settle"
    widest = max((text_width(painter, name.upper()) for name in phases), default=0) + line / 2
    if (widest + gap) * len(phases) - gap > row.width():
        phases = (present,) if present else phases[:1]
    pitch = min((row.width() + gap) / max(len(phases), 1), 16 * size * line)
    pills = {
        name: QRectF(row.left() + place * pitch, row.top(), pitch - gap, row.height())
        for place, name in enumerate(phases)
    }
    taught = any(frame.layout.layers[n].clamp != "none" for n in frame.layout.named("target"))
    meanings = MEANINGS if taught else UNTAUGHT
    _draw_phases(painter, pills, present, meanings if roomy else {}, theme)
    _draw_event(painter, told, status, theme)
    painter.setFont(theme.font())
    return told.bottom(), pills


def _draw_phases(
    painter: QPainter,
    pills: dict[str, QRectF],
    present: str,
    meanings: dict[str, str],
    theme: Theme,
) -> None:
    large, high = painter.font(), line_height(painter)
    painter.setFont(theme.font())
    line = line_height(painter)
    explained = all(
        name in meanings and text_width(painter, meanings[name]) < rect.width() - line / 2
        for name, rect in pills.items()
    )
    for name, rect in pills.items():
        now = name == present
        ink = theme.on_accent if now else theme.muted
        draw_box(painter, rect, theme.accent if now else theme.raised, radius=line / 2.5)
        if explained:
            rect = QRectF(rect.left(), rect.center().y() - (high + line) / 2, rect.width(), high)
            painter.setFont(theme.font())
            below = QRectF(rect.left(), rect.bottom() - 1, rect.width(), line)
            draw_text(painter, below, meanings[name], ink, CENTER)
        painter.setFont(large)
        draw_text(painter, rect, name.upper(), ink, CENTER)


def _draw_verdict(
    painter: QPainter, rect: QRectF, verdict: Verdict | None, theme: Theme, long: bool
) -> None:
    painter.save()
    color, words = theme.muted, verdict.words if verdict else "no verdict"
    if verdict is None or verdict.right is None:
        painter.setFont(theme.font())
        words = words if text_width(painter, words) <= rect.width() or verdict else "?"
    else:
        color = theme.good if verdict.right else theme.bad
        words = f"{'✓' if verdict.right else '✗'} {'guess is ' * long}{words}"
    fill = mixed(color, theme.surface, 0.15) if verdict else None
    draw_box(painter, rect, fill, None if verdict else theme.grid, radius=theme.font_px / 2)
    draw_text(painter, rect, words, color, CENTER)
    painter.restore()


def _draw_event(painter: QPainter, rect: QRectF, status: Status, theme: Theme) -> None:
    """The event's name, and as many of the counters as there is room for."""
    frame = status.frame
    painter.setFont(theme.font(1.1, bold=not status.hint))
    name = status.hint or frame.event or "No event yet"
    draw_text(painter, rect, name, theme.accent if status.hint else theme.text)
    room = rect.width() - text_width(painter, name) - line_height(painter)
    painter.setFont(theme.font())
    if status.preview:
        wordings = ["a preview of the first event", "preview"]
        if status.untrained:
            wordings = ["a preview of the untrained network", "untrained preview", "untrained"]
    else:
        place = f"trial {frame.trial} of epoch {frame.epoch}" if frame.training else "test"
        cycle = f"cycle {frame.cycle}" * (frame.cycle > 1 or not frame.phase_is_over)
        brief = f"trial {frame.trial}" if frame.training else "test"
        wordings = [" · ".join(filter(None, (each, cycle))) for each in (place, brief, "")]
    fitting = (each for each in wordings if frame.trial and text_width(painter, each) <= room)
    draw_text(painter, rect, next(fitting, ""), theme.muted, RIGHT)
