"""Models on one shared order of cases: who leads, and who is shown to be within a margin of whom.

The evidence for a pair is a bet on their differences, unit by unit from the start of the order (docs/choosing.md). It
depends on the records alone, and holds whenever one looks, however the trials were scheduled.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy
from numpy.typing import NDArray

from stagebench.configuration.matrix import Price
from stagebench.records.manifest import RaceManifest
from stagebench.records.result import Record, Trial
from stagebench.reporting.noise import ALPHA

Vector = NDArray[numpy.float64]
Mask = NDArray[numpy.bool_]
BETS = numpy.array([[0.1], [0.2], [0.35], [0.5], [0.7], [0.9]])
_FEWEST_TO_LEAD = 10


def _growth(differences: Vector, margin: float) -> Vector:
    growth: Vector = numpy.log1p(BETS * ((1 + differences) / (1 - margin) - 1))
    return growth


def log_evidence(differences: Vector, margin: float) -> Vector:
    """After each unit, against the hypothesis that the mean difference is minus the margin, or worse."""
    wealth: Vector = numpy.logaddexp.reduce(_growth(differences, margin).cumsum(axis=1), axis=0)
    return wealth - math.log(len(BETS))


def reaches(differences: Vector, margin: float, bar: float) -> bool:
    return bool((log_evidence(differences, margin) >= bar).any())


def _with_doubt(differences: Vector) -> Vector:
    """One win and one loss are added, so that a few like results do not pass for certainty."""
    return numpy.append(differences, [1, -1])


@dataclass(frozen=True)
class Figures:
    """One model on some cases. Times and costs include its failures."""

    cases: int
    units: Vector
    seconds_per_solution: float | None
    cost_per_solution: float | None
    seconds_per_unit: float | None

    @property
    def rate(self) -> float | None:
        return float(self.units.mean()) if self.cases else None


class Race:
    def __init__(self, plan: RaceManifest, prices: Mapping[str, Price | None]) -> None:
        """`prices` names the models."""
        self.plan, self.models, self._prices = plan, list(prices), prices
        self.margin = plan.margin / 100
        self.bar = math.log(max(len(prices) - 1, 1) / ALPHA)
        self.cases = [case for unit in plan.order for case in unit]
        self._place = {case: number for number, case in enumerate(self.cases)}
        self._unit = numpy.repeat(numpy.arange(len(plan.order)), [len(unit) for unit in plan.order])
        self._records: dict[tuple[str, str], dict[int, Record | None]] = defaultdict(dict)
        # For each model and case: its score, seconds and cost, each NaN if it is not known.
        self._facts = {model: numpy.full((3, len(self.cases)), numpy.nan) for model in prices}
        self._waiting = {model: numpy.zeros(len(self.cases), bool) for model in prices}
        self._differences: dict[tuple[str, str], Vector] = {}
        self._covers: dict[tuple[str, str], bool] = {}

    def expect(self, trial: Trial) -> None:
        """It is planned, and has not been run. All are named before anything is asked of the race."""
        if trial.case in self._place:
            self._records[trial.model, trial.case][trial.repetition] = None
            self._waiting[trial.model][self._place[trial.case]] = True

    def add(self, model: str, record: Record) -> None:
        if (place := self._place.get(record.case)) is None or record.verdict == "not_needed":
            return
        (trials := self._records[model, record.case])[record.repetition] = record
        judged = [trial for trial in trials.values() if trial and trial.judged]
        self._waiting[model][place] = any(trial is None for trial in trials.values())
        facts = [(trial.verdict == "passed", trial.seconds, cost_of(trial, self._prices[model])) for trial in judged]
        self._facts[model][:, place] = numpy.array(facts, float).mean(axis=0) if facts else numpy.nan
        for known in (self._differences, self._covers):
            for pair in [pair for pair in known if model in pair]:
                del known[pair]
        for cached in ("ranking", "_places"):
            self.__dict__.pop(cached, None)

    def reached(self, model: str) -> int:
        """The units from the start of the order that it has been through."""
        waiting = self._waiting[model]
        return int(self._unit[waiting.argmax()]) if waiting.any() else len(self.plan.order)

    def seconds_on(self, model: str, start: int, end: int) -> float:
        """Of generation, on these units of the order."""
        return float(numpy.nansum(self._facts[model][1, (start <= self._unit) & (self._unit < end)]))

    def shared(self, *models: str) -> Mask:
        """The cases that all of these were judged on."""
        mask: Mask = self._unit < min(map(self.reached, models))
        for model in models:
            mask &= ~numpy.isnan(self._facts[model][0])
        return mask

    def _by_unit(self, values: Vector, cases: Mask) -> Vector:
        counts, sums = numpy.bincount(self._unit[cases]), numpy.bincount(self._unit[cases], values[cases])
        means: Vector = sums[counts > 0] / counts[counts > 0]
        return means

    def figures(self, model: str, cases: Mask) -> Figures:
        units, (scores, *spent) = self._by_unit(self._facts[model][0], cases), self._facts[model][:, cases]
        # A trial whose cost is not known counts as an average one.
        seconds, cost = (None if numpy.isnan(row).all() else float(numpy.nanmean(row)) * len(row) for row in spent)
        each = (None if total is None or not scores.any() else total / float(scores.sum()) for total in (seconds, cost))
        return Figures(len(scores), units, next(each), next(each), None if seconds is None else seconds / len(units))

    def differences(self, first: str, second: str) -> Vector:
        if (first, second) not in self._differences:
            found = self._by_unit(self._facts[first][0] - self._facts[second][0], self.shared(first, second))
            self._differences |= {(first, second): found, (second, first): -found}
        return self._differences[first, second]

    def solved_all_that(self, first: str, second: str) -> bool:
        """`second` solved something, and nothing that `first` did not."""
        ours, theirs = (self._facts[model][0, self.shared(first, second)] for model in (first, second))
        return bool(theirs.any() and (ours >= theirs).all())

    def covers(self, first: str, second: str) -> bool:
        """It is shown that `second` is not more than the margin better."""
        if (first, second) not in self._covers:
            self._covers[first, second] = reaches(self.differences(first, second), self.margin, self.bar)
        return self._covers[first, second]

    def p_value(self, ahead: str, behind: str) -> float:
        """Two-sided, against their being equal. It holds wherever the race stopped."""
        return min(1, 2 * math.exp(-log_evidence(self.differences(ahead, behind), 0).max(initial=0)))

    def uncovered(self, model: str) -> list[str]:
        return [rival for rival in self.models if rival != model and not self.covers(model, rival)]

    def is_far_behind(self, model: str) -> bool:
        """It is shown to be more than the margin worse than another, so it will never be certified."""
        rivals = (rival for rival in self.models if rival != model)
        return any(reaches(self.differences(rival, model), -self.margin, -math.log(ALPHA)) for rival in rivals)

    @cached_property
    def ranking(self) -> list[str]:
        """The models that have a result, the leader first: the one whose worst comparison with another is the best.

        A model that was measured on only a few of its cases comes after those that were not.
        """
        return sorted(self._places, key=self._places.__getitem__)

    @cached_property
    def _places(self) -> dict[str, tuple[bool, float, float]]:
        own = {model: self.figures(model, self.shared(model)) for model in self.models}
        measured = [model for model in self.models if own[model].cases]
        enough = min(_FEWEST_TO_LEAD, max((len(own[model].units) for model in measured), default=0))
        sound = [model for model in measured if len(own[model].units) >= max(enough, self.reached(model) / 2)]

        def place(model: str) -> tuple[bool, float, float]:
            pairs = (self.differences(model, rival) for rival in sound or measured if rival != model)
            worst = min((float(pair.mean()) for pair in pairs if pair.size), default=0)
            return model not in sound, -round(worst, 9), own[model].seconds_per_solution or math.inf

        return {model: place(model) for model in measured}

    def preferred(self) -> list[str]:
        """The candidates for the pick, in the order in which they are wanted."""
        if self.plan.prefer == "quality" or not self.ranking:
            return self.ranking[:1]
        leader = self.ranking[0]

        def against_leader(model: str) -> list[float]:
            ours, theirs = (self.figures(name, self.shared(model, leader)) for name in (model, leader))
            time = _multiple(ours.seconds_per_solution, theirs.seconds_per_solution)
            # A leader that is free gives no scale, and then every model's own cost is the measure.
            cost = _multiple(ours.cost_per_solution, theirs.cost_per_solution)
            return [cost, time] if self.plan.prefer == "cost" else [time]

        return sorted(self.ranking, key=against_leader)

    def pick(self) -> str | None:
        return next((model for model in self.preferred() if not self.uncovered(model)), None) or (
            self.ranking[0] if self.ranking else None
        )

    def contenders(self, absent: Sequence[str] = ()) -> list[str]:
        """The models that more cases could tell something about. Empty once the pick is certified against the rest."""
        present, wanted = [model for model in self.models if model not in absent], set[str]()
        # Time breaks a tie for the lead, but must not steer the race, so each of those that are level is a candidate.
        leaders = [model for model in self.ranking if self._places[model][:2] == self._places[self.ranking[0]][:2]]
        by_quality = self.plan.prefer == "quality"
        for model in leaders if by_quality else self.preferred():
            rivals = [rival for rival in self.uncovered(model) if rival in present]
            if not (rivals or by_quality):
                break
            if rivals and model in present and (model in leaders or not self.is_far_behind(model)):
                wanted |= {model, *rivals}
        return [model for model in present if model in wanted or not self.ranking]

    def certified_margin(self, model: str) -> float | None:
        """The smallest margin, in whole points, at which it is certified."""
        pairs = [self.differences(model, rival) for rival in self.models if rival != model]
        return next((n for n in range(100) if all(reaches(pair, n / 100, self.bar) for pair in pairs)), None)

    def chance(self, model: str) -> float:
        """An estimate, by the normal approximation, that no measured rival is more than the margin better."""
        chance = 1.0
        for pair in (_with_doubt(self.differences(model, rival)) for rival in self.ranking if rival != model):
            chance *= math.erfc(-(pair.mean() + self.margin) / pair.std() * math.sqrt(len(pair) / 2)) / 2
        return chance

    def units_to_cover(self, first: str, second: str) -> int | None:
        """How many more it would take, if they went like those so far. None if that would never do it."""
        pair = self.differences(first, second)
        rates, now = _growth(_with_doubt(pair), self.margin).mean(axis=1), _growth(pair, self.margin).sum(axis=1)
        needed = (self.bar + math.log(len(BETS)) - now[rates > 0]) / rates[rates > 0]
        return max(math.ceil(needed.min()), 1) if needed.size else None


def _multiple(value: float | None, base: float | None) -> float:
    return math.inf if value is None else value / base if base else value


def cost_of(record: Record, price: Price | None) -> float | None:
    if price is None:
        return 0
    read = [attempt.prompt_tokens for attempt in record.attempts]
    if None in read or record.tokens is None:
        return None
    return (sum(filter(None, read)) * price.input + record.tokens * price.output) / 1e6
