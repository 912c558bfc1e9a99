"""Long work on every core, which shows that it is alive and can be stopped at any moment."""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import AsyncResult, ThreadPool
from types import TracebackType
from typing import Self, TypeVar

A = TypeVar("A")
B = TypeVar("B")
_QUIET_SECONDS = 20


def _cores() -> int:
    return min(len(os.sched_getaffinity(0)), 8)


def as_finished(function: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
    """The items are begun in order, three for every two cores, since much of their time goes to tests that wait."""
    with ThreadPool(_cores() + math.ceil(_cores() / 2)) as pool:
        yield from pool.imap_unordered(function, items)


def in_parallel(function: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
    """Results in the order of `items`, taken only a little ahead. Its threads never hold up an exit."""
    cores = _cores()
    waiting: deque[AsyncResult[B]] = deque()
    with ThreadPool(cores) as pool:
        for item in items:
            waiting.append(pool.apply_async(function, [item]))
            while waiting and (len(waiting) > 3 * cores or waiting[0].ready()):
                yield waiting.popleft().get()
        while waiting:
            yield waiting.popleft().get()


class TimedWork:
    """Ends its block at Ctrl-C, SIGTERM or the time limit, so that what follows can tidy up and give a summary."""

    def __init__(self, minutes: float | None, say: Callable[[str], None]) -> None:
        self._deadline = time.monotonic() + 60 * minutes if minutes else float("inf")
        self._say, self._lock = say, threading.Lock()
        self._started = self._spoke = time.monotonic()
        self.stop = threading.Event()
        self.status: Callable[[], str] = lambda: "getting ready"
        self.out_of_time = self.interrupted = False

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def say(self, words: str) -> None:
        self._spoke = time.monotonic()
        self._say(words)

    def __enter__(self) -> Self:
        self._handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> bool:
        with self._lock:
            self.stop.set()
        signal.signal(signal.SIGTERM, self._handler)
        self.interrupted = kind is KeyboardInterrupt and not self.out_of_time
        return kind is KeyboardInterrupt

    def _watch(self) -> None:
        while not self.stop.wait(0.2):
            if time.monotonic() > self._deadline:
                with self._lock:
                    if not self.stop.is_set():
                        self.out_of_time = True
                        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
                return
            if time.monotonic() - self._spoke > _QUIET_SECONDS:
                self.say(f"  after {self.seconds:.0f} s: {self.status()}")
