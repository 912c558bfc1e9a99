"""Budgets for calls, tokens and time."""

import threading
import time
from collections.abc import Callable

from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.records.base import Frozen
from stagebench.records.reply import REPETITION, UNPARSED, Reply


class Allowance(Frozen):
    """None is no limit."""

    calls: int | None = None
    tokens: int | None = None
    seconds: float | None = None

    def less(self, spent: "Allowance") -> "Allowance":
        return Allowance(**{name: limit - (getattr(spent, name) or 0) for name, limit in self if limit is not None})


class Meter:
    """No call starts once a budget is used up. One that has started is let finish: a cut reply would be a wrong one."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance, self._started, self._lock = allowance, time.monotonic(), threading.Lock()
        self._calls = self._tokens = 0

    def charge(self, call: Callable[[], Reply]) -> Reply:
        with self._lock:
            spent = Allowance(calls=self._calls, tokens=self._tokens, seconds=time.monotonic() - self._started)
            for name, left in self._allowance.less(spent):
                if left is not None and left <= 0:
                    raise Unmeasured(Cause.BUDGET, f"the budget of {name} is used up; raise --max-{name} to go on")
            self._calls += 1
        try:
            reply = call()
        except Unmeasured:
            with self._lock:
                self._calls -= 1  # or an outage would use the budget up
            raise
        usage = reply.usage
        if usage.finish_reason in (REPETITION, UNPARSED):  # it ended before the server gave its counts
            usage = usage.model_copy(update={"prompt_tokens": 0, "completion_tokens": usage.max_tokens or 0})
        if self._allowance.tokens is not None and None in (usage.prompt_tokens, usage.completion_tokens):
            self._tokens = self._allowance.tokens  # a server that does not count cannot be held to a count
        with self._lock:
            self._tokens += (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
        return reply
