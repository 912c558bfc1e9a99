"""Counting a set of records."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import cached_property
from statistics import fmean, median

from stagebench.records.result import Record
from stagebench.reporting.noise import CaseScores, interval


class Tally:
    def __init__(self, records: Iterable[Record], excluded: Collection[str] = ()) -> None:
        self.planned = list(records)
        self.unmeasured = [record for record in self.planned if record.verdict == "unmeasured"]
        self.judged = [r for r in self.planned if r.verdict != "unmeasured" and r.case not in excluded]
        self.passed = [record for record in self.judged if record.verdict == "passed"]
        self.outstanding = [record for record in self.unmeasured if record.case not in excluded]
        """Unmeasured, and not because the case is out for everyone."""

    @property
    def set_aside(self) -> int:
        """Judged, on a case that was then excluded."""
        return len(self.planned) - len(self.judged) - len(self.unmeasured)

    @cached_property
    def by_case(self) -> dict[str, list[Record]]:
        cases = defaultdict(list)
        for record in self.judged:
            cases[record.case].append(record)
        return dict(cases)

    @cached_property
    def scores(self) -> CaseScores:
        scores = {
            case: Fraction(sum(record.verdict == "passed" for record in records), len(records))
            for case, records in self.by_case.items()
        }
        return CaseScores(scores, {record.case: record.group for record in self.judged if record.group})

    @cached_property
    def units(self) -> list[Fraction]:
        return self.scores.by_unit()

    @cached_property
    def exact_rate(self) -> Fraction | None:
        """Each unit weighs the same, however many cases and repetitions it has."""
        return sum(self.units, Fraction(0)) / len(self.units) if self.units else None

    @property
    def rate(self) -> float | None:
        return None if self.exact_rate is None else float(self.exact_rate)

    @property
    def interval(self) -> tuple[float, float] | None:
        return interval(float(sum(self.units)), len(self.units)) if self.scores else None

    @cached_property
    def repetitions(self) -> int:
        return max((record.repetition for record in self.planned), default=0)

    @property
    def mean_score(self) -> float | None:
        means = [mean(record.last.score for record in records) for records in self.by_case.values()]
        return None if None in means else mean(means)

    @cached_property
    def stable_failures(self) -> list[str]:
        """Cases that failed every time, more than once, and always in the same way."""

        def way(record: Record) -> object:
            return record.verdict, record.last.failed_stage, record.last.cause, tuple(record.last.failed_tests)

        repeated = {case: records for case, records in self.by_case.items() if len(records) > 1}
        return [
            case for case, records in repeated.items() if not self.scores[case] and len(set(map(way, records))) == 1
        ]

    @property
    def flips(self) -> list[str]:
        return [case for case, score in self.scores.items() if 0 < score < 1]

    def counts(self) -> dict[str, int]:
        return {
            "planned": len(self.planned),
            "judged": len(self.judged),
            "unmeasured": len(self.unmeasured),
            "excluded": self.set_aside,
            "passed": len(self.passed),
            "repetitions": self.repetitions,
        }


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def middle(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None


def total(values: Iterable[float | None]) -> float | None:
    """None if any part is unknown: a sum that leaves some out would flatter."""
    listed = list(values)
    return None if None in listed or not listed else sum(filter(None, listed))
