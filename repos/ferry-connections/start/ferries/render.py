"""Text for the terminal screens and for printed itineraries."""

from datetime import date, datetime, timedelta

from . import clock
from .boards import Departure
from .models import Journey


def _length(length: timedelta) -> str:
    hours, minutes = divmod(length // timedelta(minutes=1), 60)
    if not hours:
        return f"{minutes} min"
    return f"{hours} h {minutes:02d}" if minutes else f"{hours} h"


def _time(moment: datetime, today: date) -> str:
    """With the zone's name if the clock shows this time twice, and the days from `today` if there are any."""
    text = f"{moment:%H:%M}"
    if moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset():
        text += f" {moment.tzname()}"
    days = (moment.date() - today).days
    return f"{text} ({days:+d})" if days else text


def board_line(row: Departure) -> str:
    today = row.scheduled.date()
    text = f"{_time(row.scheduled, today)}  {', '.join(row.calling_at)}  {row.vessel}"
    if row.cancelled:
        return f"{text}  CANCELLED"
    if row.delay:
        return f"{text}  expected {_time(row.expected, today)}"
    return text


def itinerary(journey: Journey) -> list[str]:
    today = journey.departs.date()
    lines = [f"{today.isoformat()}, {_length(journey.duration)}"]
    for before, leg in zip((None, *journey.legs), journey.legs):
        if before is not None:
            lines.append(f"{_length(clock.elapsed(before.arrives, leg.departs))} in {leg.origin.name}")
        lines.append(
            f"{_time(leg.departs, today)} {leg.origin.name} - {_time(leg.arrives, today)} {leg.destination.name}, "
            f"{leg.sailing.trip.vessel}"
        )
    return lines
