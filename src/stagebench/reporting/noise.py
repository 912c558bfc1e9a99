"""What a handful of cases can and cannot show.

The unit is the case, or the group of cases that share code. Repetitions are averaged first, and then a group's cases.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import TypeVar

ALPHA = 0.05
_POWER = 0.8
_FINEST = 120

Key = TypeVar("Key", bound=Hashable)
Scores = Mapping[str, Fraction]
"""The share of its repetitions that each case passed."""


class CaseScores(dict[str, Fraction]):
    """Scores that know which of their cases are one group."""

    def __init__(self, scores: Scores, groups: Mapping[str, str]) -> None:
        super().__init__(scores)
        self.groups = groups

    def by_unit(self) -> list[Fraction]:
        units: dict[str, list[Fraction]] = {}
        for case, score in self.items():
            units.setdefault(self.groups.get(case, case), []).append(score)
        return [sum(scores, Fraction(0)) / len(scores) if scores[1:] else scores[0] for scores in units.values()]


def interval(successes: float, cases: int, tail: float = ALPHA / 2) -> tuple[float, float]:
    """Clopper and Pearson's. A case that passed some of its repetitions counts as that part of a success."""
    from scipy.special import betaincinv

    low = betaincinv(successes, cases - successes + 1, tail) if successes > 0 else 0.0
    high = betaincinv(successes + 1, cases - successes, 1 - tail) if successes < cases else 1.0
    return float(low), float(high)


def chance_of_gain(differences: Sequence[Fraction]) -> float:
    """The exact one-sided p-value of the sign-flip test: how often so large a sum arises if no side is better."""
    import numpy

    changed = [difference for difference in differences if difference]
    # Groups of many sizes would make the exact scale huge. Rounding treats both signs alike, so the test stays valid.
    scale = min(math.lcm(*(difference.denominator for difference in changed)), _FINEST)
    steps = [step for difference in changed if (step := round(difference * scale))]
    # The distribution of the sum of those steps that fall on the first side.
    chances = numpy.ones(1)
    for size, count in Counter(map(abs, steps)).items():
        binomial = numpy.zeros(size * count + 1)
        ways, whole = 1, 2**count
        for chosen in range(count + 1):
            binomial[chosen * size] = ways / whole
            ways = ways * (count - chosen) // (chosen + 1)
        chances = numpy.convolve(chances, binomial)
    return min(1.0, float(chances[sum(step for step in steps if step > 0) :].sum()))


def cases_needed(level: float = ALPHA, *, sides: int = 2) -> int:
    """With fewer, even a clean sweep would not be significant."""
    return math.ceil(math.log2(sides / level))


@dataclass(frozen=True)
class Pairing:
    """Two sets of scores on the cases that they share, with one difference for each unit."""

    differences: list[Fraction]

    @classmethod
    def of(cls, first: Scores, second: Scores) -> "Pairing":
        groups = getattr(first, "groups", {})
        return cls(CaseScores({case: first[case] - second[case] for case in first if case in second}, groups).by_unit())

    @property
    def gain(self) -> float:
        return float(sum(self.differences) / len(self.differences)) if self.differences else 0.0

    @property
    def drop(self) -> Fraction:
        return -sum(self.differences, Fraction(0)) / max(len(self.differences), 1)

    def smallest_drop(self, level: float) -> float | None:
        """That would be significant, with these gains left standing and outright losses among the other units."""
        gains = [-difference for difference in self.differences if difference > 0]
        counts = range(1, len(self.differences) - len(gains) + 1)
        first = bisect_left(counts, True, key=lambda losses: chance_of_gain([*gains, *[Fraction(1)] * losses]) <= level)
        return float(counts[first] + sum(gains)) / len(self.differences) if first < len(counts) else None

    def cases_to_settle(self, level: float) -> int:
        """In all, for a true drop like this one to be significant four times in five. By the normal approximation."""
        drop, count, quantile = float(self.drop), len(self.differences), NormalDist().inv_cdf
        square = float(sum(difference**2 for difference in self.differences)) / count
        spread = quantile(1 - level) * math.sqrt(square) + quantile(_POWER) * math.sqrt(max(square - drop**2, 0))
        # The exact test moves in whole steps, which costs about two losses more.
        return max(math.ceil((spread / drop) ** 2 + 2 / drop), cases_needed(level, sides=1), count + 1)

    @property
    def p_gain(self) -> float:
        return chance_of_gain(self.differences)

    @property
    def p_drop(self) -> float:
        return chance_of_gain([-difference for difference in self.differences])

    @property
    def p_value(self) -> float:
        return min(1.0, 2 * (self.p_gain if self.gain >= 0 else self.p_drop))


def significant(p_values: Mapping[Key, float]) -> set[Key]:
    """Holm's method: the chance of any false finding among all of them stays at ALPHA."""
    found: set[Key] = set()
    for key in sorted(p_values, key=p_values.__getitem__):
        if p_values[key] > ALPHA / (len(p_values) - len(found)):
            break
        found.add(key)
    return found


def tiers(best_first: Sequence[Key], beats: set[tuple[Key, Key]]) -> dict[Key, int]:
    """A new tier begins only where every model above the line beats every model below it."""
    places, tier = {}, 0
    for index, key in enumerate(best_first):
        if all((above, below) in beats for above in best_first[:index] for below in best_first[index:]):
            tier += 1
        places[key] = tier
    return places
