"""The window's actions, by the names that lessons press: their words, icons and keys."""

from typing import NamedTuple


class Action(NamedTuple):
    text: str
    icon: str
    keys: str
    """Shortcuts, parted by spaces."""
    help: str
    needs_project: bool = True
    for_lessons: bool = True
    """False if it reaches outside the open project: files, the clipboard, the screen."""


def _outside(text: str, icon: str, keys: str, help: str, needs_project: bool = True) -> Action:
    return Action(text, icon, keys, help, needs_project, for_lessons=False)


def _anytime(text: str, icon: str, keys: str, help: str) -> Action:
    return _outside(text, icon, keys, help, needs_project=False)


ACTIONS = {
    "init": Action("Init", "restart", "Ctrl+I", "Start a new run, with new random weights."),
    "init_same_seed": Action(
        "Init with the Same Seed", "repeat", "Ctrl+Shift+I", "Start this very run again."
    ),
    "init_seed": _outside("Init with Seed…", "dice-5-outline", "", "Start a run of your choice."),
    "step": Action("Step", "step-forward", "F8 Ctrl+Return", "Train one step of the chosen size."),
    "run": Action(
        "Run",
        "play",
        "F9 Ctrl+R",
        "Train the network on show to the end of its run. If that is over and nothing has changed "
        "since, the button reads New Run, and starts afresh with the next seed.",
    ),
    "stop": Action("Stop", "stop", "Ctrl+.", "Stop training or a batch. Esc does too."),
    "test": Action(
        "Test", "clipboard-check-outline", "Ctrl+T", "Answer every event, without learning."
    ),
    "test_trial": Action(
        "Test Next Event", "debug-step-over", "F7", "Watch the answer to one event after another."
    ),
    "batch_run": Action(
        "Batch Run", "layers-triple-outline", "Ctrl+B", "Train several networks, one per seed."
    ),
    "compare": Action(
        "Compare", "compare-horizontal", "Ctrl+K", "Run each option of a choice on the same seeds."
    ),
    "what_if": Action(
        "What if", "tune-variant", "Ctrl+J", "Drag a setting and watch the learning curves follow."
    ),
    "predict": _outside(
        "Predict…", "table-question", "Ctrl+Shift+P", "Answer a table of new rows, or a picture."
    ),
    "restore": Action("Restore Lesions", "bandage", "", "Heal every lesion."),
    "present": Action("Back to Now", "skip-forward", "Ctrl+End", "Leave a test or the past."),
    "undo": Action("Undo", "undo", "Ctrl+Z", "Take back an edit, Init, lesion or loaded weights."),
    "redo": Action("Redo", "redo", "Ctrl+Shift+Z Ctrl+Y", "Do it again."),
    "reset": Action("Reset All Settings", "backup-restore", "", "Go back to the project's values."),
    "load_weights": _outside(
        "Load Weights…", "tray-arrow-up", "Ctrl+L", "Take the weights from a file."
    ),
    "save_weights": _outside(
        "Save Weights…", "tray-arrow-down", "Ctrl+Shift+L", "Write the weights on show to a file."
    ),
    "copy_picture": _outside(
        "Copy Picture", "content-copy", "Ctrl+Shift+C", "Copy the view last clicked, as a picture."
    ),
    "export_picture": _outside(
        "Export Picture…", "image-outline", "Ctrl+E", "Save the current view as PNG, SVG or PDF."
    ),
    "export_table": _outside(
        "Export Table…", "table-arrow-right", "Ctrl+Shift+E", "Save that view's numbers as CSV."
    ),
    "fill": _outside(
        "Fill the Window", "arrow-expand", "F11", "Show only that view, or all again."
    ),
    "lesson": _outside("Lesson", "book-open-outline", "Ctrl+/", "Show or hide the lesson."),
    "next_link": _outside(
        "Next Link", "arrow-right", "F6", "Follow the lesson's next link, even if it is hidden."
    ),
    "previous_link": _outside(
        "Previous Link", "arrow-left", "Shift+F6", "Follow the link before the last one followed."
    ),
    "parameters": _outside(
        "All Parameters", "tune", "Ctrl+P", "Show all parameters, or put them away again."
    ),
    "reset_layout": _outside("Reset Layout", "view-dashboard-outline", "", "Put the panes back."),
    "gallery": _anytime("Projects", "view-grid-outline", "Ctrl+G", "Show the gallery of projects."),
    "new": _anytime("New", "file-plus-outline", "Ctrl+N", "Build a network of your own."),
    "from_table": _anytime(
        "New from Table…", "table-plus", "Ctrl+Shift+N", "Make a project from a table of data."
    ),
    "from_pictures": _anytime(
        "New from Pictures…", "folder-image", "", "Make a project from a folder for each class."
    ),
    "save": _outside("Save", "content-save-outline", "Ctrl+S", "Write the project to its file."),
    "save_as": _outside(
        "Save As…", "content-save-edit-outline", "Ctrl+Shift+S", "Write it to another file."
    ),
    "open": _anytime("Open…", "folder-open-outline", "Ctrl+O", "Open a project file."),
    "projector": _anytime(
        "Projector", "presentation", "F5", "Fill the screen with large text. PageDown then steps."
    ),
    "dark": _anytime("Dark Theme", "weather-night", "Ctrl+D", "Switch between light and dark."),
    "zoom_in": _anytime("Zoom In", "magnify-plus-outline", "Ctrl++ Ctrl+=", "Make all larger."),
    "zoom_out": _anytime("Zoom Out", "magnify-minus-outline", "Ctrl+-", "Make all smaller."),
    "zoom_reset": _anytime("Usual Size", "magnify", "Ctrl+0", "Undo the zoom."),
    "notes": _outside(
        "About This Project", "note-text-outline", "", "Show its summary and notices."
    ),
    "help": _anytime("Shortcuts", "keyboard-outline", "F1", "List the actions and their keys."),
    "about": _anytime("About plusphase", "information-outline", "", "Show the version."),
    "quit": _anytime("Quit", "exit-to-app", "Ctrl+Q", "Close the window."),
}
CHECKABLE = ("what_if", "projector", "dark", "lesson", "parameters")
RUN, RUN_ON, NEW_RUN = RUN_LABELS = "Run", "Run On", "New Run"
TAKE_A_WORD = ("step", "test", "test_trial", "compare", "what_if")
"""As in a lesson's `press compare with learn_rule`."""
