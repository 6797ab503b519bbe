import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QRawFont

from plusphase_app.theme import Theme, icon, style


def test_the_shipped_typeface_has_polish_finnish_and_greek_letters(qapp):
    for bold in (False, True):
        face = QRawFont.fromFont(Theme().font(bold=bold))
        assert face.familyName() == "Inter"
        assert all(face.supportsCharacter(ord(each)) for each in "ąćęłńóśźżŁäöåšžδΔη−→✓✗")


def test_an_icon_is_drawn_without_installing_fonts(qapp, monkeypatch):
    monkeypatch.setattr("qtawesome.IconicFont._install_fonts", lambda *_: pytest.fail("installed"))
    style._icon_maker.cache_clear()
    assert icon("stop").pixmap(32).toImage().pixelColor(16, 16).alpha() == 255


WITHOUT_FONTS = """
from PySide6.QtGui import QFont, QFontDatabase, QFontInfo
from PySide6.QtWidgets import QApplication
from plusphase_app.theme import Theme, apply_theme, icon

app = QApplication(["test", "-platform", "offscreen"])
apply_theme(Theme()), icon("play")
for font in (QFont("Sans Serif"), QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)):
    print(QFontInfo(font).family())
"""


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere Qt finds the system's fonts")
def test_off_the_screen_no_text_is_set_in_icons():
    bare = {name: value for name, value in os.environ.items() if name != "QT_QPA_FONTDIR"}
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_FONTS], env=bare, text=True)
    assert printed.split() == ["Inter", "Inter"]


MESSAGE_BOX = """
from PySide6.QtWidgets import QApplication, QMessageBox
from plusphase_app.theme import Theme, apply_theme

app = QApplication(["test", "-platform", "windows"])
apply_theme(Theme())
print(QMessageBox().font().pixelSize())
"""


@pytest.mark.skipif(sys.platform != "win32", reason="it needs a system with a font for messages")
def test_a_message_box_has_the_size_of_text_that_the_window_has():
    assert int(subprocess.check_output([sys.executable, "-c", MESSAGE_BOX])) == Theme().font_px
