from plusphase.editing.models import blank_project
from tests.support.student import Student


def test_a_form_that_grows_is_never_painted_squeezed(open_window, settle, qtlog):
    s = Student(open_window(blank_project()), settle)
    s.turn_to("environments")
    for name in ("environment.more", "environment.onsets.add"):
        s.field(name).click()
        add = s.field("environment.onsets.add")
        assert add.isVisible()
        assert add.height() >= add.sizeHint().height()
        s.wait()
    assert not [each.message for each in qtlog.records if "Painter" in each.message]
