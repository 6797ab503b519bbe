"""Icons that follow the theme."""

from PySide6.QtGui import QColor, QIcon

from plusphase_app.theme.style import current_theme


def icon(name: str, color: QColor | None = None) -> QIcon:
    """A Material Design icon, such as "play", in the text's colour. Ask again in `restyle`."""
    import qtawesome

    theme = current_theme()
    made: QIcon = qtawesome.icon(
        f"mdi6.{name}", color=color or theme.text, color_disabled=theme.border
    )
    return made
