"""The one decision rule. The original is always a candidate, and wins every tie."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import numpy

from stagebench.counts import counted
from stagebench.records.base import Frozen
from stagebench.records.result import Record
from stagebench.reporting.noise import ALPHA, Scores, chance_of_gain, interval
from stagebench.reporting.race import Vector, reaches
from stagebench.reporting.tally import Tally, mean, total
from stagebench.tuning.evidence import BAR, FEWEST_UNITS, GAIN_ALPHA, log_stakes, within_reach

MARGIN = 0.05
"""The drop in pass rate that a saving must rule out, and the gain that is too small to wait for."""
CLEAR_SAVING = 0.10
CEILING = 0.95
FEWEST_UNITS_TO_SAVE = math.ceil(math.log(ALPHA) / math.log(1 - MARGIN))
BATCH = 5
"""The units that are measured between two looks."""
_SAVING_ALPHA = ALPHA - GAIN_ALPHA

Units = Sequence[Sequence[str]]
"""Each is a case, or a group of cases that share a function."""
Costs = Mapping[str, float]


def spent_tokens(record: Record) -> float | None:
    return total(count for attempt in record.attempts for count in (attempt.prompt_tokens, attempt.completion_tokens))


@dataclass(frozen=True)
class Outcomes:
    """One candidate on a set of cases. Costs are each case's mean, tokens read and written together."""

    scores: Scores
    tokens: Costs
    seconds: Costs

    @classmethod
    def of(cls, tally: Tally) -> "Outcomes":
        tokens = {case: mean(map(spent_tokens, records)) for case, records in tally.by_case.items()}
        seconds = {case: mean(record.seconds for record in records) for case, records in tally.by_case.items()}
        return cls(tally.scores, *({c: v for c, v in costs.items() if v is not None} for costs in (tokens, seconds)))

    def solved(self, cases: Scores) -> Fraction:
        """A case that this candidate alone could not take, as when it fills the context, is not one that it solved."""
        return sum((self.scores.get(case, Fraction(0)) for case in cases), Fraction(0))


class PairedResult(Frozen):
    """Two sides on the same held-out cases. Each unit weighs the same in a rate."""

    cases: int
    units: int
    rate: float
    other_rate: float

    @property
    def where(self) -> str:
        groups = f" in {counted(self.units, 'group')}" if self.units < self.cases else ""
        return f"{counted(self.cases, 'held-out case')}{groups}"


def paired(ours: Scores, theirs: Scores, units: Units) -> tuple[Vector, PairedResult]:
    """On the cases of `theirs`. A unit with none of them has the difference NaN."""
    taken = [[case for case in unit if case in theirs] for unit in units]
    new, old = (
        numpy.array([sum(float(side.get(c, 0)) for c in unit) / len(unit) if unit else numpy.nan for unit in taken])
        for side in (ours, theirs)
    )
    count = sum(map(bool, taken))
    rate, other = (float(numpy.nansum(side)) / max(count, 1) for side in (new, old))
    return new - old, PairedResult(cases=sum(map(len, taken)), units=count, rate=rate, other_rate=other)


def _ratio(new: Costs, old: Costs) -> float | None:
    shared = [case for case in new if case in old]
    return sum(new[case] for case in shared) / before if (before := sum(old[case] for case in shared)) else None


def _saves(candidate: Outcomes, original: Outcomes) -> tuple[Costs, Costs] | None:
    """The cost that is clearly lower, provided that the other is not clearly higher."""
    tokens, seconds = (candidate.tokens, original.tokens), (candidate.seconds, original.seconds)
    for saved, other, allowance in ((tokens, seconds, 1 + CLEAR_SAVING), (seconds, tokens, 1)):
        ratio = _ratio(*saved)
        if ratio is not None and ratio <= 1 - CLEAR_SAVING and (_ratio(*other) or 1) <= allowance:
            return saved
    return None


def promising(candidate: Outcomes, base: Outcomes) -> bool:
    """On the tuning cases, where nothing is proved: is it worth going on with?"""
    gain = candidate.solved(base.scores) - base.solved(base.scores)
    return gain > 0 or (gain == 0 and bool(_saves(candidate, base)))


def _lowest_gain(differences: Vector) -> float:
    """The low end of an interval for the change in pass rate: the fewest gains less the most losses that fit."""
    gains, losses = (float((sign * differences).clip(0).sum()) for sign in (1, -1))
    return interval(gains, len(differences), ALPHA)[0] - interval(losses, len(differences), ALPHA)[1]


def _cheaper_beyond_noise(new: Costs, old: Costs, units: Units) -> bool:
    savings = (sum(old[case] - new[case] for case in unit if case in old and case in new) for unit in units)
    return chance_of_gain([Fraction((saving > 0) - (saving < 0)) for saving in savings]) <= _SAVING_ALPHA


class Ruling(Frozen):
    state: Literal["adopted", "unproved", "rejected", "open"]
    """It is unproved if it looks better, and the cases ran out. It is open while more of them could settle it."""
    reason: str
    result: PairedResult | None = None
    evidence: float | None = None


def judge_finalist(finalist: Outcomes, original: Outcomes, units: Units, planned: int) -> Ruling:
    """On the first `units` of the `planned` ones that are held out."""
    differences, result = paired(finalist.scores, original.scores, units)
    stakes, known = log_stakes(differences, planned), differences[~numpy.isnan(differences)]
    evidence, ratio = math.exp(min(stakes.max(initial=0), 100)), _ratio(finalist.tokens, original.tokens)
    figures = f"{result.other_rate:.0%} became {result.rate:.0%} on {result.where}"
    figures += f", at {ratio:.2f} times the tokens" if ratio is not None else ""
    weighed = f"{figures} (the evidence is {math.floor(evidence * 10) / 10:g}, and it takes {math.exp(BAR):.1f})"

    def ruled(state: Literal["adopted", "unproved", "rejected", "open"], reason: str) -> Ruling:
        return Ruling(state=state, reason=reason, result=result, evidence=round(evidence, 2))

    if (stakes >= BAR).any():
        return ruled("adopted", f"a gain beyond noise: {weighed}")
    costs, left = _saves(finalist, original), planned - len(units)
    too_small = reaches(-known, MARGIN, -math.log(ALPHA))
    # A saving has a test that allows one look only, so it waits for the last case.
    may_save = costs and planned >= FEWEST_UNITS_TO_SAVE and not reaches(-known, 0, -math.log(ALPHA))
    if left and (may_save or (not too_small and within_reach(stakes[-1] if units else 0, left))):
        return ruled("open", weighed if result.cases else "no held-out case has been measured")
    if costs and not left and _cheaper_beyond_noise(*costs, units):
        if (low := _lowest_gain(known)) > -MARGIN:
            return ruled("adopted", f"a clear saving, and a drop of five points is ruled out: {figures}")
        words = f"it is cheaper, but a drop of {-low * 100:.0f} points cannot be ruled out: {figures}"
        return ruled("unproved" if result.rate >= result.other_rate else "rejected", words)
    gains = result.rate > result.other_rate + 1e-9 and not too_small
    hopeful = gains or (costs and result.rate >= result.other_rate) or planned < FEWEST_UNITS
    return ruled("unproved" if hopeful else "rejected", f"no gain beyond noise, and no clear saving: {weighed}")
