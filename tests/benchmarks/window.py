"""The window while family_trees trains at full speed, its start, and a very large network.

Each figure comes from a process of its own, under Xvfb at 1920x1080 where that is installed.
`python -m tests.benchmarks.window PROJECT...` times only the views of those projects.
"""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise

ROUNDS = 3
SECONDS = 3.0
PLACES = ("left", "right", "below")


def in_a_window(call: str, module: str = "window") -> dict:
    script = f"from tests.benchmarks import {module}; {module}.{call}"
    xvfb = ["xvfb-run", "-a", "-s", "-screen 0 1920x1080x24"] if shutil.which("xvfb-run") else []
    # The clock starts in the process that starts Python, once the display is up.
    timed = (
        "import os, subprocess, sys, time; os.environ['STARTED'] = str(time.time()); "
        f"sys.exit(subprocess.run([sys.executable, '-c', {script!r}]).returncode)"
    )
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}
        env.pop("QT_QPA_PLATFORM", None)
        command = [*xvfb, sys.executable, "-c", timed]
        output = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output.splitlines()[-1])


def spin(seconds=None, until=None) -> list[float]:
    """Run the real event loop, and give the gaps between the ticks of a 2 ms timer."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if until() if until else ticks[-1] - ticks[0] > seconds:
            loop.quit()

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    loop.exec()
    timer.stop()
    return [later - earlier for earlier, later in pairwise(ticks)]


def opened(project, projector=False):
    from plusphase_app.window.launch import start

    window = start(project)
    if projector:
        window.press("projector")
    window.setGeometry(0, 0, 1920, 1080)
    spin(until=lambda: not window.busy)
    return window


def startup(project):
    from plusphase_app.window.launch import start

    window = start(project)
    spin(until=lambda: window.windowHandle().isExposed())
    shown = time.time()
    spin(until=lambda: not window.busy)
    started = float(os.environ["STARTED"])
    print(json.dumps({"shown": shown - started, "usable": time.time() - started}))


def watch(window, seconds=SECONDS) -> dict:
    """Train at full speed for a while, then stop."""
    session, panes = window.session, window.workspace.panes
    slots = [s for s in panes.slots.values() if s.isVisible() and s.kind != "lesson"]
    spin(until=lambda: not window.busy)
    frames = dict.fromkeys(slots, 0)
    for slot in slots:

        def counted(snapshot, slot=slot, refresh=slot.view.refresh):
            frames[slot] += 1
            refresh(snapshot)

        slot.view.refresh = counted
    session.set_pace("full")
    spin(until=lambda: not window.busy)
    frames.update(dict.fromkeys(slots, 0))
    window.press("run")
    gaps = spin(seconds)
    ran = session.snapshot.running
    speed, fps = session.snapshot.trials / sum(gaps), min(frames.values()) / sum(gaps)
    window.press("stop")
    stop = spin(until=lambda: not session.snapshot.running)
    gaps += stop + spin(until=lambda: not window.busy)
    return {
        "slowest": min(frames, key=frames.get).title,
        "fps": fps,
        "gap": max(gaps),
        "stop": sum(stop),
        "speed": speed,
        "ran": ran,
    }


def training(projector):
    import plusphase

    project = plusphase.open_project("family_trees").set(epochs=100_000, stop_after=0)
    window, rounds = opened(project, projector), []
    for _ in range(ROUNDS):
        headless = plusphase.Simulation(project).run_for(SECONDS)
        window.press("init_same_seed")
        rounds.append(figures := watch(window))
        figures["speed"] /= headless.trials / headless.progress.seconds
    worst = {key: max(each[key] for each in rounds) for key in ("gap", "stop")}
    usual = {key: statistics.median(each[key] for each in rounds) for key in ("fps", "speed")}
    print(json.dumps(worst | usual))


def every_project(names):
    """Each tab of each project's own views, in turn."""
    import plusphase
    from plusphase.project.shipped import shipped

    window, worst = opened(None), {}
    for name in names or shipped():
        window.files.close()
        project = plusphase.open_project(name)
        endless = {"training.epochs": 10**7, "training.stop_after": 0}
        for title in [title for title, stage in project.spec.plan.items() if stage.train][:1]:
            stage = f"{project.spec.plan_path}.{title}"
            endless[f"{stage}.epochs"] = 10**7
            if project.spec.plan[title].until:
                endless[f"{stage}.stop_after"] = 10**6
        window.open_project(project.set(endless))
        spin(until=lambda: not window.busy)
        panes, rounds = [window.workspace.panes.docks[place] for place in PLACES], []
        for tab in range(max(len(pane.pages) for pane in panes)):
            for pane in panes:
                pane.tabs.setCurrentIndex(tab)
            rounds.append(watch(window, seconds=1.0))
        # A project of tests alone is over at once, and so has no frame rate.
        worst[name] = min(rounds, key=lambda each: each["fps"] if each["ran"] else math.inf)
        worst[name]["gap"] = max(each["gap"] for each in rounds)
    print(json.dumps(worst))


def large():
    import psutil

    from tests.benchmarks.leabra import chain_project

    window, peak = opened(chain_project(1826, 3).set(epochs=100_000)), 0

    def sample():
        nonlocal peak
        peak = max(peak, psutil.Process().memory_info().rss)

    window.session.changed.connect(sample)
    figures = watch(window)
    connections = sum(window.session.snapshot.weights.wiring.counts.values())
    print(json.dumps(figures | {"megabytes": peak / 1e6, "connections": connections}))


def report_views(names) -> None:
    print("at full speed        slowest view    fps   longest gap ms")
    for name, got in in_a_window(f"every_project({names!r})").items():
        rate = f"{got['slowest']:12} {got['fps']:6.0f}" if got["ran"] else "over at once"
        missed = got["gap"] > 0.05 or (got["ran"] and got["fps"] < 30)
        print(f"{name:20} {rate:19} {1000 * got['gap']:16.0f}{'   missed' * missed}")


def report() -> None:
    in_a_window("startup('family_trees')")  # compiles, if need be
    for project in (None, "family_trees"):
        starts = [in_a_window(f"startup({project!r})") for _ in range(ROUNDS)]
        shown, usable = (statistics.median(each[key] for each in starts) for key in starts[0])
        print(f"start on {project or 'the gallery'}: shown {shown:.2f} s, usable {usable:.2f} s")
    print("family_trees   slowest view fps   longest gap ms   Stop ms   of headless speed")
    print(f"{'target':12} {'30':>18} {'50':>16} {'50':>9} {'80%':>19}")
    for mode in ("desk", "projector"):
        got = in_a_window(f"training({mode == 'projector'})")
        print(
            f"{mode:12} {got['fps']:18.1f} {1000 * got['gap']:16.0f} {1000 * got['stop']:9.0f}"
            f" {got['speed']:19.0%}"
        )
    report_views([])
    got = in_a_window("large()")
    print(
        f"{got['connections']:,} connections: {got['megabytes']:.0f} MB, {got['fps']:.0f} fps,"
        f" longest gap {1000 * got['gap']:.0f} ms, Stop {1000 * got['stop']:.0f} ms"
    )


if __name__ == "__main__":
    report_views(sys.argv[1:])
