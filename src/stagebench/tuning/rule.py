"""The one decision rule. The original is always a candidate, and wins every tie."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from stagebench.reporting.noise import ALPHA, Pairing, Scores, cases_needed, chance_of_gain, interval

MARGIN = 0.05
"""The drop in pass rate that a saving must rule out."""
CLEAR_SAVING = 0.10
CEILING = 0.95
# With the test for a gain at ALPHA, the two ways to be adopted by luck come to 6% at most.
_SAVING_ALPHA = 0.01


@dataclass(frozen=True)
class Outcomes:
    """One candidate on a set of cases. Costs are each case's mean, tokens read and written together."""

    scores: Scores
    tokens: Mapping[str, float]
    seconds: Mapping[str, float]

    @property
    def rate(self) -> float:
        return float(sum(self.scores.values()) / len(self.scores)) if self.scores else 0.0


def held_out_needed(*, to_cut_cost: bool) -> int:
    return math.ceil(math.log(ALPHA) / math.log(1 - MARGIN)) if to_cut_cost else cases_needed(sides=1)


def lowest_gain(pairing: Pairing) -> float:
    """The low end of an interval for the change in pass rate: the fewest gains less the most losses that fit."""
    count = len(pairing.differences)
    gains, losses = (float(sum(max(sign * d, Fraction(0)) for d in pairing.differences)) for sign in (1, -1))
    return interval(gains, count, ALPHA)[0] - interval(losses, count, ALPHA)[1]


def _ratio(new: Mapping[str, float], old: Mapping[str, float]) -> float | None:
    shared = [case for case in new if case in old]
    return sum(new[case] for case in shared) / before if (before := sum(old[case] for case in shared)) else None


def _saves(candidate: Outcomes, original: Outcomes) -> tuple[Mapping[str, float], Mapping[str, float]] | None:
    """The cost that is clearly lower, provided that the other is not clearly higher."""
    tokens, seconds = (candidate.tokens, original.tokens), (candidate.seconds, original.seconds)
    for saved, other, allowance in ((tokens, seconds, 1 + CLEAR_SAVING), (seconds, tokens, 1)):
        ratio = _ratio(*saved)
        if ratio is not None and ratio <= 1 - CLEAR_SAVING and (_ratio(*other) or 1) <= allowance:
            return saved
    return None


def promising(candidate: Outcomes, original: Outcomes) -> bool:
    """On the tuning cases, where nothing is proved: is it worth going on with?"""
    return candidate.rate > original.rate or (candidate.rate == original.rate and bool(_saves(candidate, original)))


def judge_finalist(finalist: Outcomes, original: Outcomes) -> tuple[bool, str]:
    """On the held-out cases. Returns whether to adopt, and why."""
    pairing = Pairing.of(finalist.scores, original.scores)
    count, ratio = len(pairing.differences), _ratio(finalist.tokens, original.tokens)
    figures = f"{original.rate:.0%} became {finalist.rate:.0%} on {count} held-out cases"
    figures += f", at {ratio:.2f} times the tokens" if ratio is not None else ""
    if count and pairing.p_gain <= ALPHA:
        return True, f"a gain beyond noise: {figures} (p = {pairing.p_gain:.2g})"
    if count and (costs := _saves(finalist, original)):
        new, old = costs
        cheaper = [Fraction((new[case] < old[case]) - (new[case] > old[case])) for case in new if case in old]
        if chance_of_gain(cheaper) <= _SAVING_ALPHA:
            if (low := lowest_gain(pairing)) > -MARGIN:
                return True, f"a clear saving, and a drop of five points is ruled out: {figures}"
            return False, f"it is cheaper, but a drop of {-low * 100:.0f} points cannot be ruled out: {figures}"
    return False, f"no gain beyond noise, and no clear saving: {figures} (p = {pairing.p_gain:.2g})"
