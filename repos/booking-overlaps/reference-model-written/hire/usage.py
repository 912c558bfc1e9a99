"""How many units are held over a stretch of time. A stretch includes its start but not its end."""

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
    """The most units held at any one moment from start until end."""
    changes = []
    for hold in holds:
        if overlaps(hold, start, end):
            changes.append((max(hold.start, start), hold.quantity))
            changes.append((hold.end, -hold.quantity))

    held = peak = 0
    # At equal times releases sort first, so a unit can be taken the moment it is free.
    for _, change in sorted(changes):
        held += change
        peak = max(peak, held)
    return peak
