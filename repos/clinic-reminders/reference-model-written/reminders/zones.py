"""Conversions between instants and wall times."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo


def as_utc(instant: datetime) -> datetime:
    if instant.tzinfo is None:
        raise ValueError("an instant needs a time zone")
    return instant.astimezone(UTC)


def in_zone(instant: datetime, zone: ZoneInfo) -> datetime:
    """The same instant, as the clocks of `zone` show it."""
    return as_utc(instant).astimezone(zone)


def local_date(instant: datetime, zone: ZoneInfo) -> date:
    return in_zone(instant, zone).date()


def from_wall(wall: datetime, zone: ZoneInfo) -> datetime:
    """The instant at which the clocks of `zone` show `wall`.

    A repeated wall time means the first one; a skipped one moves later by the length of the jump.
    """
    if wall.tzinfo is not None:
        raise ValueError("a wall time has no time zone")
    # fold=0 takes the offset from before a clock change, which gives both rules.
    return as_utc(wall.replace(tzinfo=zone, fold=0))


def at(day: date, clock: time, zone: ZoneInfo) -> datetime:
    return from_wall(datetime.combine(day, clock), zone)


def day_bounds(day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """The first instant of `day` and the first instant of the next day."""
    return at(day, time.min, zone), at(day + timedelta(days=1), time.min, zone)
