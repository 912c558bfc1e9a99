"""The `stagebench` command."""

import io
import sys
import traceback

from stagebench.commands.stopping import stoppable
from stagebench.errors import TestsDoNotRun, UserError

USAGE, INSTRUMENT = 2, 3


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a terminal that cannot show an accent
    try:
        with stoppable():
            # Only now, so that Ctrl-C is handled from the first moment.
            from stagebench.commands.command_line import app

            app(prog_name="stagebench")
    except Exception as error:
        sys.exit(_explain(error))


def _explain(error: Exception) -> int:
    """Gives the exit status."""
    from stagebench.commands.output import complain, say

    if isinstance(error, TestsDoNotRun):
        say(str(error))
        return 1
    if isinstance(error, UserError | OSError):
        complain(f"error: {error}")
        return USAGE
    traceback.print_exception(error)
    return INSTRUMENT  # Python's own status would be 1, which for gate and judge is a verdict on the model
