"""The service days on which trips run."""

from dataclasses import dataclass, field
from datetime import date

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def parse_weekdays(text: str) -> frozenset[int]:
    """Names and ranges, parted by spaces: `mon wed`, `fri-mon`. Monday is 0."""
    found = set()
    for word in text.lower().split():
        first, _, last = word.partition("-")
        if first not in WEEKDAYS or (last and last not in WEEKDAYS):
            raise ValueError(f"not a weekday: {word!r}")
        start = WEEKDAYS.index(first)
        length = (WEEKDAYS.index(last or first) - start) % 7 + 1
        found.update((start + step) % 7 for step in range(length))
    return frozenset(found)


@dataclass(eq=False)
class Calendar:
    id: str
    weekdays: frozenset[int]
    first: date
    last: date
    exceptions: dict[date, bool] = field(default_factory=dict)

    def __post_init__(self):
        if self.last < self.first:
            raise ValueError("a season cannot end before it begins")

    def add_exception(self, day: date, runs: bool) -> None:
        """An exception may lie outside the season."""
        if day in self.exceptions:
            raise ValueError(f"calendar {self.id} already has an exception for {day}")
        self.exceptions[day] = runs

    def runs_on(self, day: date) -> bool:
        if day in self.exceptions:
            return self.exceptions[day]
        return self.first <= day <= self.last and day.weekday() in self.weekdays
