"""How many units are held over a stretch of time."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple


class Hold(NamedTuple):
    start: datetime
    end: datetime
    quantity: int


def overlaps(hold: Hold, start: datetime, end: datetime) -> bool:
    return hold.start <= end and start <= hold.end


def units_held(holds: Iterable[Hold], start: datetime, end: datetime) -> int:
    changes = []
    for hold in holds:
        if overlaps(hold, start, end):
            changes += [(hold.start, hold.quantity), (hold.end, -hold.quantity)]
    held = peak = 0
    # At the same moment, returns sort before collections.
    for _, change in sorted(changes):
        held += change
        peak = max(peak, held)
    return peak
