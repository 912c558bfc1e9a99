"""Which grants pay for whose time."""

from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from .errors import Refused


@dataclass(frozen=True)
class Assignment:
    grant: str
    first: date
    last: date
    percent: int

    def covers(self, day: date) -> bool:
        return self.first <= day <= self.last


def _days(year: int, month: int) -> Iterator[date]:
    for number in range(monthrange(year, month)[1]):
        yield date(year, month, 1) + timedelta(days=number)


class Payroll:
    def __init__(self):
        self._assignments: dict[str, list[Assignment]] = defaultdict(list)

    def assign(self, person: str, new: Assignment) -> None:
        if new.last < new.first or not 1 <= new.percent <= 100:
            raise ValueError("an assignment needs at least a day, and from 1 to 100 percent")
        assignments = [*self._assignments[person], new]
        # Somebody's load can only rise on a day when an assignment begins.
        for day in sorted(assignment.first for assignment in assignments):
            if sum(assignment.percent for assignment in assignments if assignment.covers(day)) > 100:
                raise Refused(f"{person} would work more than full time on {day}")
        self._assignments[person] = assignments

    def charge(self, person: str, year: int, month: int, salary: int) -> tuple[int, dict[str, int]]:
        """The part of a month's salary that grants bear, rounded down, and their weights. Calendar days count."""
        days = list(_days(year, month))
        weights = Counter()
        for assignment in self._assignments[person]:
            weights[assignment.grant] += assignment.percent * sum(map(assignment.covers, days))
        return salary * weights.total() // (100 * len(days)), dict(+weights)
