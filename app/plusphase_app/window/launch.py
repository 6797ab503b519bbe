"""Starting the window."""

import signal
import sys

from plusphase_app.window.libraries import check_system

SWITCH_SECONDS = 0.0005
"""How long one thread may keep another waiting for Python's lock."""


def launch(project: str | None) -> int:
    """Show the window, on a project or on the gallery, until it is closed."""
    check_system()
    from PySide6.QtWidgets import QApplication

    from plusphase_app.session.worker import explain
    from plusphase_app.window.main_window import MainWindow

    sys.setswitchinterval(SWITCH_SECONDS)
    app = QApplication(["plusphase"], applicationName="plusphase")
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.notify(explain(error), failure=True)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if project is not None:
        window.open_project(project)
    window.show()
    return app.exec()
