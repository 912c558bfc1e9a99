"""Keeps hold of the bench's background work."""

import asyncio
import logging
from collections.abc import Coroutine

from .errors import InstrumentError

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self):
        self._running: set[asyncio.Task] = set()

    def spawn(self, work: Coroutine, name: str) -> asyncio.Task:
        task = asyncio.create_task(work, name=name)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def drain(self) -> None:
        """Wait for all of it, including what is started meanwhile."""
        while self._running:
            await asyncio.wait(set(self._running))

    def _finished(self, task: asyncio.Task) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, InstrumentError):
            log.info("%s: %s", task.get_name(), error)
        elif error is not None:
            log.error("%s broke down", task.get_name(), exc_info=error)
