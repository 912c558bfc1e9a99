"""The Solver seam."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from stagebench.cases.case import Case
from stagebench.records.delivery import Delivery
from stagebench.records.reply import Reply, Request
from stagebench.sandbox.protocol import Sandbox
from stagebench.store.journal import Journal

Message = dict[str, Any]


@dataclass(frozen=True)
class Sitting:
    """One attempt's access to its model, at one level."""

    journal: Journal
    sandbox: Sandbox
    level: str
    seed: int
    budget: int
    system: str | None = None
    instruction: str = "{task}"

    def opening(self, task: str, system: str | None = None) -> list[Message]:
        """The first messages, in the model's own instruction form."""
        preamble = "\n\n".join(filter(None, [self.system, system]))
        user = {"role": "user", "content": self.instruction.replace("{task}", task)}
        return [{"role": "system", "content": preamble}, user] if preamble else [user]

    def ask(self, messages: Sequence[Message], lane: str = "reply", **fields: Any) -> Reply:
        continues = any(message["role"] == "assistant" for message in messages)
        values = {"level": self.level, "seed": self.seed, "budget": self.budget, "continues": continues, **fields}
        return self.journal.ask(Request(messages=list(messages), **values), lane)


@dataclass(frozen=True)
class Solution:
    delivery: Delivery
    recovered: Mapping[str, str] | None = None
    """Code found in a delivery that broke the contract."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Fields of the attempt's record that only this solver knows."""


class Solver(Protocol):
    def solve(self, case: Case, sitting: Sitting) -> Solution: ...
