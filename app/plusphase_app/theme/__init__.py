"""How everything looks: `Theme` for colours and sizes, `icon` for icons."""

from plusphase_app.theme.style import apply_theme, current_theme, icon
from plusphase_app.theme.theme import Series, Theme

__all__ = ["Series", "Theme", "apply_theme", "current_theme", "icon"]
