"""The overhead rates that have been agreed with a funder."""

from bisect import bisect_right
from collections.abc import Mapping
from datetime import date
from decimal import Decimal, InvalidOperation


def _percentage(text: str) -> Decimal:
    try:
        percent = Decimal(text)
    except InvalidOperation:
        raise ValueError(f"not a percentage: {text!r}") from None
    if not (percent.is_finite() and 0 <= percent <= 100):
        raise ValueError(f"a rate is from 0 to 100, not {text}")
    return percent


class Rates:
    """Each is in force from its date until the next one's."""

    def __init__(self, agreed: Mapping[date, str], needed_from: date):
        self._dates = sorted(agreed)
        self._percents = [_percentage(agreed[day]) for day in self._dates]
        if not self._dates or self._dates[0] > needed_from:
            raise ValueError(f"no rate is in force on {needed_from}")

    def on(self, day: date) -> Decimal:
        return self._percents[bisect_right(self._dates, day) - 1]
