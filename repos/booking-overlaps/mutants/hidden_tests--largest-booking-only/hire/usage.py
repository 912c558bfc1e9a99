"""How many units are held over a stretch of time."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple


class Hold(NamedTuple):
    start: datetime
    end: datetime
    quantity: int


def overlaps(hold: Hold, start: datetime, end: datetime) -> bool:
    return hold.start < end and start < hold.end


def units_held(holds: Iterable[Hold], start: datetime, end: datetime) -> int:
    return max((hold.quantity for hold in holds if overlaps(hold, start, end)), default=0)
