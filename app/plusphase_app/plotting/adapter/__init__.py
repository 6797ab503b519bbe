"""Plots as pyqtgraph items. Only this package imports pyqtgraph."""

import PySide6.QtWidgets  # noqa: F401  # pyqtgraph uses whichever Qt binding is already imported

# isort: split
import pyqtgraph as pg

# Each canvas owns its items, so the search of every object at exit would only cost time.
pg.setConfigOptions(exitCleanup=False, imageAxisOrder="row-major")
