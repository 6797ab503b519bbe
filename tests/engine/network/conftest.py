import pytest

from plusphase.project.plugins import PATTERNS
from tests.support.pooled import Neighbours


@pytest.fixture(autouse=True)
def neighbours(monkeypatch):
    monkeypatch.setitem(PATTERNS._parts, "neighbours", Neighbours)
