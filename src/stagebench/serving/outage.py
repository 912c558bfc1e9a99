"""How long to wait for a model whose requests fail, and which of them to send again."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable

from stagebench.errors import Unmeasured

_LONGEST_PAUSE = 30
# Of the limit, while it is in doubt whether there is an outage or a fault that waiting will never cure.
_SHARE_IN_DOUBT = 0.2
# An item that fails so many times more, though other items got replies, is the cause itself.
_MOST_STRIKES = 3


class Outages:
    """Those of one model. While it is paused its requests fail at once, but for one now and then."""

    def __init__(
        self, name: str, limit: float, say: Callable[[str], None], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._name, self._limit, self._say, self._clock = name, limit, say, clock
        self._lock = threading.Lock()
        self._fault: Unmeasured | None = None
        self._began = self._due = 0.0
        self._doubted_since: float | None = None
        self._failures = self._replies = 0
        self._replies_before: dict[str, int] = {}
        self._strikes: Counter[str] = Counter()
        self._again: set[str] = set()
        self._was_paused = self._given_up = False
        self.patient = limit > 0
        """Whether a fault may still be taken for one that will pass."""

    @property
    def paused(self) -> bool:
        return self._clock() < self._due

    def admit(self, item: str) -> bool:
        """Raises the fault if the model is paused or given up. True for the one request that tries the server again."""
        with self._lock:
            if (fault := self._fault) and (self._given_up or self.paused):
                if not self._given_up:
                    self._again.add(item)
                raise Unmeasured(fault.cause, fault.detail)
            if trying := self._due > 0:
                self._due = math.inf
            return trying

    def tried(self) -> None:
        """That request has ended, however it went."""
        with self._lock:
            if self._due == math.inf:
                self._due = 0

    def should_repeat(self, item: str) -> bool:
        """True once after each fault of the item that is worth waiting out."""
        with self._lock:
            found = item in self._again
            self._again.discard(item)
            return found

    def replied(self) -> str | None:
        """Ends an outage, and then gives the words that record it."""
        with self._lock:
            fault, was_paused = self._fault, self._was_paused
            self._replies += 1
            self._fault, self._doubted_since, self._failures, self._due = None, None, 0, 0
            self._was_paused, self._given_up, self.patient = False, False, self._limit > 0
            if not (fault and was_paused):
                return None
            seconds = self._clock() - self._began
            return f"its server failed for {seconds:.0f} s ({fault.cause}), and was back at {time.strftime('%H:%M:%S')}"

    def failed(self, item: str, fault: Unmeasured, *, reached: bool, checked: bool) -> None:
        """After the request's own retries. In this run the server was once `reached`, or even got through its check."""
        with self._lock:
            if not self._limit or self._given_up:
                return
            now = self._clock()
            if self._fault is None:
                self._began = now
            self._fault, self._failures = fault, self._failures + 1
            if fault.server_answers and self._is_its_own_fault(item):
                return
            left = self._time_left(now, in_doubt=fault.server_answers or not checked) if reached else 0
            if left > 0 and (fault.retry_after or 0) <= left:
                self._again.add(item)
                if self._failures > 1 or not fault.server_answers or fault.retry_after:
                    self._pause(now, fault, left)
            elif not fault.server_answers:
                self._given_up, self._due = True, 0
                how = f"has failed for {now - self._began:.0f} s" if reached else "cannot be reached"
                self._say(f"{self._name} is asked no more, since its server {how}: {fault!s:.200}")
            elif self.patient:  # one more try, at which the compatibility check takes the fault for a finding
                self.patient, self._due = False, 0
                self._again.add(item)
                self._say(f"{self._name} is waited for no more, since its server answers other requests")

    def _is_its_own_fault(self, item: str) -> bool:
        self._strikes[item] += self._replies > self._replies_before.setdefault(item, self._replies)
        return self._strikes[item] >= _MOST_STRIKES

    def _time_left(self, now: float, *, in_doubt: bool) -> float:
        left = self._began + self._limit - now
        if not in_doubt:
            self._doubted_since = None
            return left
        if self._doubted_since is None:
            self._doubted_since = now
        return min(left, self._doubted_since + _SHARE_IN_DOUBT * self._limit - now)

    def _pause(self, now: float, fault: Unmeasured, left: float) -> None:
        backed_off = min(2 ** min(self._failures - 1, 8), _LONGEST_PAUSE, left)
        self._due = now + max(backed_off, fault.retry_after or 0)
        if not self._was_paused:
            self._was_paused = True
            self._say(f"{self._name} is paused, and its server is waited for up to {left:.0f} s: {fault!s:.200}")
