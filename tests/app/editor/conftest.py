import pytest

from plusphase.editing.models import blank_project
from tests.support.student import Student


@pytest.fixture
def student(open_window, settle):
    return lambda project=None: Student(open_window(project or blank_project()), settle)
