"""A tuning's folder, its budgets, and its single calls to a model."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from stagebench.configuration.matrix import Matrix
from stagebench.configuration.suite import Suite
from stagebench.records.reply import Reply, Request, Usage
from stagebench.sandbox.protocol import Sandbox
from stagebench.serving.allowance import Allowance, Meter
from stagebench.serving.host import host_of
from stagebench.serving.remote import connect_host
from stagebench.serving.server_pool import ServerPool, ServingPlan
from stagebench.solvers.protocol import AttemptContext
from stagebench.solvers.structured import SchemaIfSupported
from stagebench.store.folder import RunFolder
from stagebench.store.journal import Journal
from stagebench.tuning.layout import CALLS, MEASUREMENTS
from stagebench.tuning.plan import Choices, Search

OUT_OF_HOURS = "the hours are used up"
_CALL_BUDGET = 16_384
_LONGEST_PROMPT = 40_000
_REPLIES = (f"{CALLS}/**/replies/*.json", f"{MEASUREMENTS}/*/trials/*/*/*/*/**/replies/*.json")

Contexts = Callable[[str], AttemptContext]
"""Gives the context whose replies are saved under a name."""


class Stopped(Exception):
    """The tuning goes no further for now."""

    def __init__(self, outcome: str, reason: str, cause: str | None = None) -> None:
        super().__init__(reason)
        self.outcome, self.cause = outcome, cause


@dataclass(frozen=True)
class TuningSetup:
    suite: Suite
    matrix: Matrix
    choices: Choices
    sandbox: Sandbox
    allowance: Allowance
    deadline: float = math.inf
    """On the monotonic clock. No trial or call starts after it."""
    against: str | None = None


class Session:
    def __init__(self, folder: RunFolder, setup: TuningSetup, search: Search, say: Callable[[str], None]) -> None:
        self.folder, self.setup, self.choices, self.search, self.say = folder, setup, setup.choices, search, say
        self._earlier_seconds, self._started = float(folder.read("seconds.txt") or 0), time.monotonic()
        self._tokens: dict[Path, int] = {}
        allowed = math.inf if setup.allowance.seconds is None else setup.allowance.seconds - self._earlier_seconds
        self.seconds_given = min(setup.deadline - self._started, allowed)

    def note(self, words: str) -> None:
        if words not in self.search.notes:
            self.search.notes.append(words)
            self.search.save(self.folder)
        self.say(f"  {words}")

    def has_used(self, share: float) -> bool:
        """Of the time that this start was given."""
        return time.monotonic() - self._started > share * self.seconds_given

    def spent(self) -> Allowance:
        """Counted from the saved replies, so that it holds across interruptions."""
        for path in (path for pattern in _REPLIES for path in self.folder.path.glob(pattern)):
            if path not in self._tokens and "files" not in path.relative_to(self.folder.path).parts[7:8]:
                usage = _usage_in(path)
                self._tokens[path] = (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
        return Allowance(calls=len(self._tokens), tokens=sum(self._tokens.values()), seconds=self.keep_time())

    def left(self) -> Allowance:
        allowance = self.setup.allowance
        return allowance if allowance == Allowance() else allowance.less(self.spent())

    def keep_time(self) -> float:
        seconds = self._earlier_seconds + time.monotonic() - self._started
        self.folder.write("seconds.txt", f"{seconds:.1f}")
        return round(seconds, 1)

    def room(self, name: str, most: int) -> int:
        """Characters of material that one prompt may carry, leaving over half of the context for the rest."""
        return min(most, self.setup.matrix.models[name].context or most)

    @contextmanager
    def calls(self, name: str) -> Iterator[Contexts]:
        """Attempts with one model, by folder. It is loaded only if a reply is not saved, and let go on exit."""
        matrix, meter = self.setup.matrix, Meter(self.left())
        model = matrix.models[name]
        with ExitStack() as stack:
            pools: list[ServerPool] = []
            send = SchemaIfSupported(lambda request: pools[0].ask(name, request))

            def ask(request: Request) -> Reply:
                if time.monotonic() > self.setup.deadline:
                    raise Stopped("budget", OUT_OF_HOURS)
                if not pools:
                    host = stack.enter_context(connect_host(matrix, host_of(matrix, name), self.say))
                    plan = ServingPlan({name: name}, {name: host.describe(name)}, _LONGEST_PROMPT)
                    pools.append(ServerPool(matrix, {host_of(matrix, name): host}, plan, lambda *_: None, self.say))
                    stack.callback(pools[0].close)
                self.keep_time()
                return meter.charge(lambda: send(request))

            def context(folder: str) -> AttemptContext:
                journal, level = Journal(self.folder, f"{CALLS}/{folder}", ask), model.ladder[0]
                return AttemptContext(
                    journal, self.setup.sandbox, level, model.seed, _CALL_BUDGET, model.system, model.instruction
                )

            yield context


def _usage_in(path: Path) -> Usage:
    try:
        return Reply.model_validate_json(path.read_bytes()).usage
    except ValidationError:
        return Usage()  # whatever needs this reply says that it is damaged
