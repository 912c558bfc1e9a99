"""The evidence for a gain: `choose`'s bet on paired differences, with larger stakes when few units are left.

Each bet is fixed before its unit is seen. So Ville's inequality holds, and one may look after every unit.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy

from stagebench.reporting.race import BETS, Vector

GAIN_ALPHA = 0.045
"""The rest of the 5% is for adopting a saving."""
BAR = -math.log(GAIN_ALPHA)
_LARGEST_BET = float(BETS.max())
FEWEST_UNITS = math.ceil(BAR / math.log1p(_LARGEST_BET))
_FIRST_SQUARE = 0.25
_POWER, _RUNS = 0.8, 200


def log_stakes(differences: Vector, total: int, margin: float = 0) -> Vector:
    """After each unit, against the hypothesis that the mean difference is minus the margin, or worse.

    The last axis has the first units of `total`. A unit that is NaN could not be measured, and gets no bet.
    """
    sizes, runs = BETS.ravel(), differences.shape[:-1]
    stake, squares, seen = numpy.zeros(runs), numpy.full(runs, _FIRST_SQUARE), numpy.ones(runs)
    each_size, stakes = numpy.zeros((*runs, len(sizes))), numpy.zeros(differences.shape)
    for place in range(differences.shape[-1]):
        gain = numpy.nan_to_num((differences[..., place] + margin) / (1 - margin))
        # Spreading a stake over the sizes, as `choose` does, is the same as making this one bet.
        weights = numpy.exp(each_size - each_size.max(axis=-1, keepdims=True))
        usual = (weights * sizes).sum(axis=-1) / weights.sum(axis=-1)
        # The size with which the units that are left have the best chance to reach the bar.
        urgent = numpy.sqrt(2 * numpy.maximum(BAR - stake, 0) * seen / ((total - place) * squares))
        stake = stake + numpy.log1p(numpy.minimum(numpy.maximum(usual, urgent), _LARGEST_BET) * gain)
        stakes[..., place] = stake
        each_size += numpy.log1p(sizes * gain[..., None])
        squares, seen = squares + gain**2, seen + ~numpy.isnan(differences[..., place])
    return stakes


def is_shown(differences: Vector, total: int, margin: float = 0) -> bool:
    return bool((log_stakes(differences, total, margin) >= BAR).any())


def within_reach(stake: float, units_left: int) -> bool:
    return stake + units_left * math.log1p(_LARGEST_BET) >= BAR


def smallest_gain(trials_by_unit: Sequence[int]) -> int | None:
    """In points: shown four times in five, if every trial is a coin toss and the rates lie on either side of 50%."""
    trials = numpy.array(trials_by_unit)

    def shows(points: int) -> bool:
        draw = numpy.random.default_rng(0)
        new, old = (draw.binomial(trials, 0.5 + side * points / 200, (_RUNS, len(trials))) for side in (1, -1))
        return bool((log_stakes((new - old) / trials, len(trials)) >= BAR).any(axis=1).mean() >= _POWER)

    return bisect_left(range(101), True, key=shows) if len(trials) >= FEWEST_UNITS else None
