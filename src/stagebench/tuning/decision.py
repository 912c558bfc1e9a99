"""decision.json."""

from collections.abc import Mapping

from pydantic import Field

from stagebench.records.base import Frozen
from stagebench.records.manifest import FORMAT
from stagebench.reporting.tally import Tally, mean
from stagebench.serving.allowance import Allowance
from stagebench.tuning.against import Against
from stagebench.tuning.layout import HELD_OUT
from stagebench.tuning.rule import Ruling, spent_tokens


class Condition(Frozen):
    name: str
    trials: int
    resolved: int
    evaluable: int
    resolve_rate: float | None
    coverage: float | None
    precision: float | None
    mean_tokens: float | None
    """Read and written."""
    mean_seconds: float | None
    only_it_solves: list[str]
    """In every repetition, where no other condition on the same cases does."""


class TuningResult(Frozen):
    format: int = FORMAT
    adopted: bool
    reason: str
    outcome: str
    """adopted, kept, ceiling, too_few_cases, stalled; or budget, incomplete or interrupted, if it is undecided."""
    unfinished: str | None = None
    """Why the same command has more to do."""
    kind: str
    model: str
    steps: int
    finalist: str | None = None
    unproved: str | None = None
    """The candidate that was written without being adopted."""
    held_out: Ruling | None = None
    smallest_gain: int | None = None
    removes: dict[str, list[str]] = {}
    """The user's own lines that each candidate removes or rewrites."""
    against: Against | None = None
    wrote: str | None = None
    """The adopted or unproved file or folder, from the tuning's folder."""
    tuning_cases: list[str]
    held_out_cases: list[str]
    set_aside_cases: list[str] = []
    conditions: list[Condition] = []
    notes: list[str] = []
    spent: Allowance = Field(default_factory=Allowance)


def conditions(tallies: Mapping[str, Tally]) -> list[Condition]:
    described = []
    for name, tally in tallies.items():
        rivals = [
            t
            for other, t in tallies.items()
            if other != name and other.startswith(HELD_OUT) == name.startswith(HELD_OUT)
        ]
        trials, resolved = len(tally.judged), len(tally.passed)
        evaluable = sum(bool(record.last.agent and record.last.agent.evaluable) for record in tally.judged)
        solved = [case for case, score in tally.scores.items() if score == 1]
        described.append(
            Condition(
                name=name,
                trials=trials,
                resolved=resolved,
                evaluable=evaluable,
                resolve_rate=tally.rate,
                coverage=evaluable / trials if trials else None,
                precision=resolved / evaluable if evaluable else None,
                mean_tokens=mean(map(spent_tokens, tally.judged)),
                mean_seconds=mean(record.seconds for record in tally.judged),
                only_it_solves=[case for case in solved if rivals and all(t.scores.get(case, 1) != 1 for t in rivals)],
            )
        )
    return described
