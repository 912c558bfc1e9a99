"""Patients' quiet hours."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from . import zones
from .models import QuietHours


def is_quiet(instant: datetime, hours: QuietHours | None, zone: ZoneInfo) -> bool:
    if hours is None:
        return False
    clock = zones.in_zone(instant, zone).time()
    if hours.start < hours.end:
        return hours.start <= clock < hours.end
    return clock >= hours.start or clock < hours.end


def next_allowed(instant: datetime, hours: QuietHours | None, zone: ZoneInfo) -> datetime:
    """`instant` itself, or the end of the quiet hours in which it falls."""
    instant = zones.as_utc(instant)
    if not is_quiet(instant, hours, zone):
        return instant
    local = zones.in_zone(instant, zone)
    day = local.date()
    if local.time() >= hours.end:
        day += timedelta(days=1)
    end = zones.at(day, hours.end, zone)
    if end <= instant:
        # The clocks went back into the quiet hours, so wait until they show the end again.
        end = zones.as_utc(datetime.combine(day, hours.end, tzinfo=zone).replace(fold=1))
    return end
