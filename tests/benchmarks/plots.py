"""CPU time for a frame of three noisy 4 px curves at 1920x1080, with new data in each frame."""

import os
import statistics
import time

import numpy as np

SIZE = 1920, 1080
POINTS = 600, 5_000, 100_000
FRAMES = 25


def frame_ms(frames: dict) -> dict:
    """The median of each, with the contenders taking turns so that they share any noise."""
    times = {name: [] for name in frames}
    for _ in range(FRAMES):
        for name, frame in frames.items():
            start = time.process_time()
            frame()
            times[name].append(1000 * (time.process_time() - start))
    return {name: statistics.median(each) for name, each in times.items()}


def contenders(points: int, theme) -> dict:
    from PySide6.QtGui import QImage, QPainter

    from plusphase_app.painting.strokes import draw_curve
    from plusphase_app.plotting.axis import Axis
    from plusphase_app.plotting.marks import Line
    from plusphase_app.plotting.plot import Plot
    from plusphase_app.plotting.plot_canvas import PlotCanvas

    x, noise = np.arange(float(points)), np.random.default_rng(0).random((3, points))
    curves = [0.9 * np.exp(-x / points * (2 + 3 * n)) + 0.1 * noise[n] for n in range(3)]
    canvas, image = PlotCanvas(), QImage(*SIZE, QImage.Format.Format_RGB32)
    canvas.resize(*SIZE)

    def plot():
        marks = [
            Line(x, y, color=theme.series(n).color, name=f"curve {n}") for n, y in enumerate(curves)
        ]
        canvas.set_plots(Plot(Axis("epoch", 0, points), Axis("error", from_zero=True), marks))
        canvas.render(image)

    def bare():
        with QPainter(image) as painter:
            painter.fillRect(image.rect(), theme.surface)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for y in curves:
                across, down = x * (SIZE[0] / points), (1 - y) * SIZE[1]
                draw_curve(painter, across, down, theme.text, theme.line_width)

    return {"plot": plot, "bare": bare}


def report():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from plusphase_app.theme import Theme, apply_theme

    QApplication(["plusphase"])
    apply_theme(theme := Theme(projector=True))
    for points in POINTS:
        plot, bare = frame_ms(contenders(points, theme)).values()
        print(
            f"{points:>7,} points: {plot:5.1f} ms a frame, {plot / bare:.2f} times "
            f"the curves alone on a QPainter ({bare:.1f} ms)"
        )
