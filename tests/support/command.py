"""Running the command line in this process."""

import contextlib
import io
import json

from plusphase_app.cli.main import main


def command(*arguments):
    """The exit status, standard output and standard error."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


def command_json(*arguments):
    status, out, err = command(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)
