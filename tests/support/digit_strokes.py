"""Digits as pen strokes, in two styles each, with the unsteadiness of a hand on a mouse.

The shapes are model-written from how digits are taught, without reference to any network's answers.
x runs right from 0 to 1, and y down from 0 to 1.
"""

import numpy as np


def arc(x, y, across, up, start, stop):
    """Of an ellipse, in degrees anticlockwise from the right."""
    angles = np.radians(np.linspace(start, stop, 14))
    return list(zip(x + across * np.cos(angles), y - up * np.sin(angles), strict=True))


STYLES = {
    0: [[arc(0.5, 0.5, 0.5, 0.5, 90, 450)], [arc(0.5, 0.5, 0.42, 0.5, 60, 440)]],
    1: [[[(0.5, 0), (0.5, 1)]], [[(0.2, 0.25), (0.6, 0), (0.6, 1)]]],
    2: [
        [[*arc(0.5, 0.25, 0.45, 0.25, 165, -35), (0, 1), (1, 1)]],
        [[*arc(0.45, 0.3, 0.4, 0.3, 150, -30), *arc(0.2, 0.88, 0.2, 0.12, -50, -300), (1, 1)]],
    ],
    3: [
        [arc(0.45, 0.24, 0.45, 0.24, 150, -100) + arc(0.45, 0.74, 0.52, 0.26, 100, -150)],
        [[(0.05, 0), (0.9, 0), *arc(0.45, 0.7, 0.52, 0.3, 100, -150)]],
    ],
    4: [
        [[(0.25, 0), (0, 0.6), (1, 0.6)], [(0.72, 0.15), (0.72, 1)]],
        [[(0.72, 1), (0.72, 0), (0, 0.68), (1, 0.68)]],
    ],
    5: [
        [[(0.9, 0), (0.18, 0), *arc(0.45, 0.69, 0.5, 0.31, 130, -145)]],
        [[(0.15, 0), (0.1, 0.42), *arc(0.4, 0.7, 0.5, 0.3, 100, -135)], [(0.15, 0), (1, 0)]],
    ],
    6: [
        [arc(0.7, 0.65, 0.68, 0.65, 80, 180) + arc(0.5, 0.72, 0.48, 0.28, 180, 530)],
        [[(0.6, 0), (0.25, 0.3), *arc(0.5, 0.75, 0.45, 0.25, 170, 540)]],
    ],
    7: [[[(0, 0), (1, 0), (0.35, 1)]], [[(0, 0), (0.9, 0), (0.35, 1)], [(0.25, 0.5), (1, 0.5)]]],
    8: [
        [arc(0.5, 0.23, 0.4, 0.23, 0, 360), arc(0.5, 0.73, 0.48, 0.27, 0, 360)],
        [[*arc(0.5, 0.2, 0.42, 0.2, 20, 220), *arc(0.5, 0.79, 0.45, 0.21, 40, -220), (0.9, 0.12)]],
    ],
    9: [
        [[*arc(0.48, 0.26, 0.46, 0.26, 10, 370), (0.85, 1)]],
        [arc(0.5, 0.28, 0.48, 0.28, 0, 360) + arc(0.45, 0.65, 0.53, 0.35, 0, -140)],
    ],
}


def written(digit, style, rng):
    """Strokes of [point, 2] anywhere on a unit square, from 0.2 to 0.9 of its height."""
    height, width, slant = rng.uniform(0.2, 0.9), rng.uniform(0.5, 0.8), rng.uniform(-0.08, 0.2)
    bends, phases = rng.normal(0, 0.025, 2), rng.uniform(0, 2 * np.pi, 2)
    strokes = []
    for corners in map(np.array, STYLES[digit][style]):
        stops = np.linspace(0, len(corners) - 1, max(len(corners), 6 * min(len(corners), 4) - 5))
        stops = np.union1d(stops, np.arange(len(corners)))
        points = np.stack(
            [np.interp(stops, np.arange(len(corners)), each) for each in corners.T], 1
        )
        points += bends * np.sin(5 * points[:, ::-1] + phases) + rng.normal(0, 0.008, points.shape)
        strokes.append(height * np.c_[width * points[:, 0] - slant * points[:, 1], points[:, 1]])
    low, high = np.concatenate(strokes).min(0), np.concatenate(strokes).max(0)
    corner = 0.01 + rng.random(2) * (0.98 - (high - low)).clip(0)
    return [stroke - low + corner for stroke in strokes]
