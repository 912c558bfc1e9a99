"""The items that workers come and ask for: those of a scheduler that hands them out, and those that were put off."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from stagebench.causes import Cause
from stagebench.records.result import Record, Trial
from stagebench.serving.server_pool import ServerPool
from stagebench.trials.scheduler import Scheduler

# A trial that is lost to one of these is tried again, after each of these waits.
_MISHAPS, _WAITS = (Cause.WORKER_LOST, Cause.SANDBOX), (0, 5)


class Dispatcher:
    def __init__(
        self, trials: Mapping[str, Trial], scheduler: Scheduler, pool: ServerPool, stopping: Callable[[], bool]
    ) -> None:
        self._trials, self._scheduler, self._pool, self._stopping = trials, scheduler, pool, stopping
        self._changed = threading.Condition()
        self._put_off: dict[str, float] = {}
        """Each with the time before which it is not handed out."""
        self._taken: dict[str, str] = {}
        """By worker."""
        self._settled: set[str] = set()
        self._lost_workers: set[str] = set()
        self._mishaps: Counter[str] = Counter()
        self._asking: Counter[str] = Counter()

    def take(self, worker: str) -> str | None:
        """Waits while an item may yet come. None once the worker is no longer needed."""
        hands_out = self._scheduler.settings is not None
        with self._changed:
            while not (self._stopping() or worker in self._lost_workers):
                item = self._scheduler.next_item() if hands_out else None
                if item := item or next(filter(self._is_due, self._put_off), None):
                    self._put_off.pop(item, None)
                    self._taken[worker] = item
                    self._pool.expect(item)
                    return item
                if not (self._put_off or (hands_out and self._taken)):
                    break
                self._changed.wait(0.25)
        return None

    def has_settled(self, item: str) -> bool:
        """It has ended, or was once put off."""
        return item in self._settled

    def settle(self, item: str, record: Record) -> bool:
        """False if the trial is put off, to be run again. Otherwise this record is its last."""
        with self._changed:
            self._changed.notify_all()
            self._settled.add(item)
            self._taken = {worker: other for worker, other in self._taken.items() if other != item}
            if self._pool.should_repeat(item) and record.verdict == "unmeasured":
                self._put_off[item] = 0
            elif record.last.cause in _MISHAPS and self._mishaps[item] < len(_WAITS):
                self._put_off[item] = time.monotonic() + _WAITS[self._mishaps[item]]
                self._mishaps[item] += 1
            else:
                self._put_off.pop(item, None)
                self._scheduler.observe(record)
                return True
            return False

    def lose(self, worker: str) -> str | None:
        """Gives the item that it had taken, which must now be settled."""
        with self._changed:
            self._lost_workers.add(worker)
            return self._taken.get(worker)

    @contextmanager
    def asking(self, item: str) -> Iterator[None]:
        """An item whose worker is lost is not handed out until its reply has been saved."""
        with self._changed:
            self._asking[item] += 1
        try:
            yield
        finally:
            with self._changed:
                self._asking[item] -= 1

    def _is_due(self, item: str) -> bool:
        trial = self._trials[item]
        if self._asking[item] or time.monotonic() < self._put_off[item]:
            return False
        return not self._pool.is_paused(trial.model) or not self._scheduler.needs(trial)
