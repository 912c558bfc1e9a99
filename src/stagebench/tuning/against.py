"""Does the small model, tuned, reach a big one, untuned, and at what cost?"""

from typing import Literal

from stagebench.configuration.matrix import Price
from stagebench.records.base import Frozen
from stagebench.reporting.race import cost_of
from stagebench.reporting.tally import Tally, total
from stagebench.tuning.evidence import is_shown
from stagebench.tuning.rule import PairedResult, Units, paired, spent_tokens

REACH = 0.10
"""A gap that does not matter, as `choose` has it by default."""


class PerSolution(Frozen):
    """Failed trials are included. None if it is not known, or nothing was solved."""

    tokens: float | None
    seconds: float | None
    cost: float | None
    currency: str | None

    @classmethod
    def of(cls, tally: Tally, price: Price | None) -> "PerSolution":
        sums = {
            "tokens": total(map(spent_tokens, tally.judged)),
            "seconds": total(record.seconds for record in tally.judged),
            "cost": total(cost_of(record, price) for record in tally.judged) if price else None,
        }
        each = {
            key: spent / len(tally.passed) if spent is not None and tally.passed else None
            for key, spent in sums.items()
        }
        return cls(**each, currency=price.currency if price else None)


class Against(Frozen):
    model: str
    candidate: str
    """What the small model had: a candidate, or the original."""
    answer: Literal["reaches", "falls_short", "unknown"]
    result: PairedResult
    ours: PerSolution
    theirs: PerSolution


def compare(
    model: str, candidate: str, tallies: tuple[Tally, Tally], prices: list[Price | None], units: Units, planned: int
) -> Against:
    """Ours comes first. Only cases that both were judged on count."""
    shared = tallies[0].scores.keys() & tallies[1].scores.keys()
    ours, theirs = (Tally(record for record in tally.judged if record.case in shared) for tally in tallies)
    differences, result = paired(ours.scores, theirs.scores, units)
    behind = is_shown(-differences, planned)
    return Against(
        model=model,
        candidate=candidate,
        answer="reaches" if is_shown(differences, planned, REACH) else "falls_short" if behind else "unknown",
        result=result,
        ours=PerSolution.of(ours, prices[0]),
        theirs=PerSolution.of(theirs, prices[1]),
    )
