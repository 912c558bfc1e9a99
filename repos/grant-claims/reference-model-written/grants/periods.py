"""A grant's term, and which of its periods can still be booked in."""

from bisect import bisect_right
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from .errors import NotFound, Refused


@dataclass(frozen=True)
class Period:
    number: int
    first: date
    last: date


def _months_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


class Term:
    """Periods are numbered from 1. The last may be short."""

    def __init__(self, first: date, last: date, months: int):
        if last < first or months < 1:
            raise ValueError("a term needs at least a day, and a period at least a month")
        self.first, self.last = first, last
        self.periods: list[Period] = []
        self.closed = 0
        while (start := _months_after(first, months * len(self.periods))) <= last:
            following = _months_after(first, months * (len(self.periods) + 1))
            self.periods.append(Period(len(self.periods) + 1, start, min(following - timedelta(days=1), last)))

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def period(self, number: int) -> Period:
        if not 1 <= number <= len(self.periods):
            raise NotFound(f"there is no period {number}")
        return self.periods[number - 1]

    def first_open(self) -> Period:
        if self.closed == len(self.periods):
            raise Refused("the final claim has been made")
        return self.periods[self.closed]

    def open_date(self, day: date) -> date:
        """The nearest date that lies in an open period."""
        return min(max(day, self.first_open().first), self.last)

    def holding(self, day: date) -> Period:
        return self.period(bisect_right(self.periods, day, key=lambda period: period.first))

    def close(self) -> None:
        self.closed = self.first_open().number
