"""The application's palette and style sheet.

A widget picks a look with `setProperty("look", ...)`. Labels have "title", "heading", "muted"
and "bad"; buttons have "primary".
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from plusphase_app.theme.theme import ColorRole, Theme

FIXED_FONTS = ("DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono", "Consolas", "Menlo")

_current = Theme()


def current_theme() -> Theme:
    return _current


def apply_theme(theme: Theme) -> None:
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if theme == _current and app.styleSheet():
        return
    _current = theme
    if is_first := not app.styleSheet():
        app.setStyle("Fusion")
        # Where these are missing, as off the screen on Windows, Qt would pick a font of icons.
        QFont.insertSubstitution("Sans Serif", theme.font().family())
        QFont.insertSubstitutions("monospace", [*FIXED_FONTS, theme.font().family()])
    app.setPalette(_palette(theme))
    app.setFont(theme.font())
    app.setStyleSheet(_style_sheet(theme))
    if is_first:  # the first sheet brings back the system's own fonts, as for message boxes
        app.setFont(theme.font())


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(theme.raised, theme.surface), QPalette.ColorRole
    for color, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.surface, (role.Window, role.Base, role.ToolTipBase)),
        (theme.raised, (role.AlternateBase, role.Button)),
        (theme.accent, (role.Highlight, role.Link, role.LinkVisited, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, color)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.border)
    return palette


def _style_sheet(theme: Theme) -> str:
    folder, font = files(__package__), theme.font_px
    roles = [name for name, each in vars(Theme).items() if isinstance(each, ColorRole)]
    handle = round(font * 0.55)
    sizes = {
        "font": font,
        "small": theme.small_px,
        "title": round(font * 1.5),
        "gap": theme.spacing,
        "half": theme.spacing // 2,
        "snug": 1 if theme.projector else 4,
        "arrow": round(font * 0.8),
        "button": round(font * 1.3),
        "handle": 2 * handle,
        "handle_radius": handle,
        "overhang": 2 - handle,
    }
    return Template((folder / "style.qss").read_text("utf-8")).substitute(
        {name: getattr(theme, name).name() for name in roles},
        **{name: f"{size}px" for name, size in sizes.items()},
        typeface=theme.font().family(),
        folder=str(folder).replace("\\", "/"),
    )


def icon(name: str, color: QColor | None = None) -> QIcon:
    """A Material Design icon, such as "play", in the text's colour. Ask again in `restyle`."""
    theme = current_theme()
    return _icon_maker()(f"mdi6.{name}", color=color or theme.text, color_disabled=theme.border)


@cache
def _icon_maker() -> Callable[..., QIcon]:
    """QtAwesome's own loads a dozen fonts, and on Windows installs them among the user's."""
    import qtawesome

    folder = Path(qtawesome.__file__).with_name("fonts")
    names = [next(folder.glob(f"materialdesignicons6-*.{end}")).name for end in ("ttf", "json")]
    try:
        fonts = qtawesome.IconicFont(("mdi6", *names, folder))
    except qtawesome.FontError:  # a Windows may be set to refuse fonts that are not installed
        fonts = qtawesome
    maker: Callable[..., QIcon] = fonts.icon
    return maker
