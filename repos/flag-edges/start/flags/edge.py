"""What an application calls. An edge belongs to one thread."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from .cache import Cache
from .evaluator import Evaluation
from .exposures import Exposure, Exposures
from .models import FLAG, SEGMENT, Decision, User, Value
from .replica import Replica
from .store import Store


@dataclass(frozen=True)
class Stats:
    """A hit is a call of `decide` that had nothing to work out."""

    hits: int
    misses: int
    cached: int
    snapshots: int

    @property
    def hit_rate(self) -> float:
        return self.hits / max(self.hits + self.misses, 1)


class Edge:
    def __init__(self, store: Store, environment: str, clock: Callable[[], float] = time.time, capacity: int = 10_000):
        """`clock` never goes back. Every flag is unknown until the first `sync`."""
        self._clock = clock
        self._cache = Cache(capacity)
        self._replica = Replica(store, environment, self._cache)
        self._exposures = Exposures()
        self._hits = 0
        self._misses = 0

    def sync(self) -> None:
        self._replica.sync()

    def decide(self, key: str, user: User) -> Decision:
        now = self._clock()
        evaluation = Evaluation(self._replica, self._cache, user, now)
        decision = evaluation.flag(key)
        if evaluation.computed:
            self._misses += 1
        else:
            self._hits += 1
        self._exposures.record(key, user.key, decision, now)
        return decision

    def value(self, key: str, user: User, fallback: Value = None) -> Value:
        """`fallback` stands in for an unknown flag."""
        decision = self.decide(key, user)
        return fallback if decision.reason == "unknown" else decision.value

    def all_values(self, user: User) -> dict[str, Value]:
        """For a browser's first page. They are not counted or reported, since few of them will be used."""
        evaluation = Evaluation(self._replica, self._cache, user, self._clock())
        return {key: evaluation.flag(key).value for key in self._replica.keys(FLAG)}

    def segments_of(self, user: User) -> list[str]:
        """For the support console."""
        evaluation = Evaluation(self._replica, self._cache, user, self._clock())
        return [key for key in self._replica.keys(SEGMENT) if evaluation.segment(key)]

    def drain_exposures(self) -> list[Exposure]:
        return self._exposures.drain()

    def stats(self) -> Stats:
        return Stats(self._hits, self._misses, len(self._cache), self._replica.snapshots)
