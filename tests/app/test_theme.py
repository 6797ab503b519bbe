from PySide6.QtGui import QRawFont

from plusphase_app.theme import Theme


def test_the_shipped_typeface_has_polish_finnish_and_greek_letters(qapp):
    for bold in (False, True):
        face = QRawFont.fromFont(Theme().font(bold=bold))
        assert face.familyName() == "Inter"
        assert all(face.supportsCharacter(ord(each)) for each in "ąćęłńóśźżŁäöåšžδΔη−→✓✗")
