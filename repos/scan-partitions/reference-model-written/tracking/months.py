from dataclasses import dataclass
from datetime import UTC, datetime


@dataclass(frozen=True, order=True)
class Month:
    """A calendar month in UTC."""

    year: int
    number: int

    @classmethod
    def of(cls, moment: datetime) -> "Month":
        """A moment without a time zone is taken to be in UTC."""
        if moment.tzinfo is not None:
            moment = moment.astimezone(UTC)
        return cls(moment.year, moment.month)

    @classmethod
    def parse(cls, text: str) -> "Month":
        """From the form 2026-03."""
        return cls.of(datetime.strptime(text, "%Y-%m"))

    @property
    def start(self) -> datetime:
        return datetime(self.year, self.number, 1, tzinfo=UTC)

    def plus(self, months: int) -> "Month":
        year, index = divmod(self.year * 12 + self.number - 1 + months, 12)
        return Month(year, index + 1)

    def through(self, last: "Month") -> list["Month"]:
        count = (last.year - self.year) * 12 + last.number - self.number + 1
        return [self.plus(offset) for offset in range(count)]
