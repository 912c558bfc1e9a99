"""Tells the experiments team who has been given what."""

from collections import OrderedDict, deque
from dataclasses import dataclass

from .models import Decision, Value


@dataclass(frozen=True)
class Exposure:
    at: float
    flag: str
    user: str
    value: Value
    reason: str


class Exposures:
    """A user's decision is reported when it differs from their last one, and otherwise once an hour."""

    REPEAT_AFTER = 3600

    def __init__(self, limit: int = 10_000):
        self._limit = limit
        self._latest: OrderedDict[tuple[str, str], Exposure] = OrderedDict()
        self._waiting: deque[Exposure] = deque(maxlen=limit)

    def record(self, flag: str, user: str, decision: Decision, now: float) -> None:
        last = self._latest.get((flag, user))
        if last and Decision(last.value, last.reason) == decision and now - last.at < self.REPEAT_AFTER:
            return
        exposure = Exposure(now, flag, user, decision.value, decision.reason)
        self._waiting.append(exposure)
        self._latest[flag, user] = exposure
        self._latest.move_to_end((flag, user))
        if len(self._latest) > self._limit:
            self._latest.popitem(last=False)

    def drain(self) -> list[Exposure]:
        """If nobody collects them, the oldest are lost."""
        waiting = list(self._waiting)
        self._waiting.clear()
        return waiting
