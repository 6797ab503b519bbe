from PySide6.QtCore import Qt

from plusphase_app.widgets.button_bar import Chooser


def test_a_choice_is_known_by_its_id_whatever_its_words(qtbot):
    qtbot.addWidget(chooser := Chooser("help"))
    assert chooser.offer("abc", "b", {"a": "same", "b": "same", "c": "a"}) == "b"
    with qtbot.waitSignal(chooser.picked) as picked:
        qtbot.keyClick(chooser, Qt.Key.Key_Down)
    assert (picked.args, chooser.currentText()) == (["c"], "a")
    assert chooser.offer("cab", words={"c": "other words"}) == "c"
    chooser.select("other words")
    assert (chooser.chosen, chooser.currentText()) == ("c", "other words")
    assert chooser.offer([]) == ""
