import pytest

import plusphase
from plusphase_app.session.session import Session


@pytest.fixture(scope="session")
def project():
    return plusphase.open_project("model_and_task").set(epochs=12)


@pytest.fixture
def start(no_leaked_threads, wait, notices):
    """`start(project)` gives a session at full pace, whose `finish()` gives the idle snapshot."""
    sessions = []

    def started(project):
        sessions.append(session := Session(project))
        session.noticed.connect(notices.add)
        session.finish = lambda: wait(lambda: session.idle) or session.snapshot
        session.set_pace("full")
        session.finish()
        return session

    yield started
    for session in sessions:
        session.close()
        session.deleteLater()


@pytest.fixture
def session(start, project):
    return start(project)
