import pytest

from plusphase_app.plotting.plot_canvas import PlotCanvas


@pytest.fixture
def shown(qtbot):
    def show(*plots, size=(600, 400)):
        canvas = PlotCanvas()
        qtbot.addWidget(canvas)
        canvas.resize(*size)
        canvas.set_plots(*plots)
        canvas.grab()
        return canvas

    return show
