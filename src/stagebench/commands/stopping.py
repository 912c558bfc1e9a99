"""Ctrl-C and SIGTERM, for every command: a few seconds to tidy up, a line on how to go on, and exit 130."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

INTERRUPTED = 130
# All that a command writes is safe against a kill, so tidying up that takes longer is cut short.
_SECONDS_TO_TIDY = 3.5
_advice = "Run the same command again to go on."


def advise(words: str) -> None:
    """For a command that does not go on by simply being run again."""
    global _advice
    _advice = words


class _Stop:
    def __init__(self) -> None:
        self.asked, self._leaving = False, threading.RLock()
        self._streams = sys.stdout, sys.stderr
        # A copy, since pytest may have redirected the stream itself by then.
        self._terminal = os.dup(2 if "--json" in sys.argv else 1)
        # A bare lock and a thread that is there already, since a signal can come while the main thread holds others.
        self._calm = threading.Lock()
        self._calm.acquire()
        threading.Thread(target=self._leave_in_time, daemon=True).start()

    def _leave_in_time(self) -> None:
        self._calm.acquire()
        time.sleep(_SECONDS_TO_TIDY)
        self.leave()

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        if self.asked:
            self.leave()
        self.asked = True
        self._calm.release()
        raise KeyboardInterrupt

    def flush(self) -> None:
        for stream in self._streams:
            with suppress(OSError, ValueError):
                stream.flush()

    def leave(self) -> NoReturn:
        """Without waiting for threads. Sandboxes, workers and servers end by themselves when this process does."""
        with self._leaving:
            with suppress(OSError):
                os.write(self._terminal, os.fsencode(f"Stopped. {_advice}\n"))
            os._exit(INTERRUPTED)


@contextmanager
def stoppable() -> Iterator[None]:
    """After a signal, whatever ends the block is its doing: a child such as git gets Ctrl-C too, and fails."""
    stop = _Stop()
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is for a script's background job
            signal.signal(number, stop.on_signal)
    try:
        yield
    except SystemExit as ending:
        stop.asked |= ending.code == INTERRUPTED  # some work takes SIGTERM into its own hands
        raise
    finally:
        if stop.asked:
            stop.flush()
            stop.leave()
