"""Feed times, and arithmetic on moments."""

import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)
HALF_DAY = timedelta(hours=12)
NOON = time(12)

_FEED_TIME = re.compile(r"([0-9]{1,3}):([0-5][0-9])")


def parse_offset(text: str) -> timedelta:
    """A feed time, such as 07:15 or 31:40."""
    match = _FEED_TIME.fullmatch(text)
    if match is None:
        raise ValueError(f"not a time: {text!r}")
    return timedelta(hours=int(match[1]), minutes=int(match[2]))


def utc(moment: datetime) -> datetime:
    if moment.tzinfo is None:
        raise ValueError("a moment needs a time zone")
    return moment.astimezone(UTC)


def later(moment: datetime, by: timedelta) -> datetime:
    """The moment `by` after this one, in the same zone."""
    return (utc(moment) + by).astimezone(moment.tzinfo)


def elapsed(start: datetime, end: datetime) -> timedelta:
    return utc(end) - utc(start)


def on_service_day(day: date, offset: timedelta, zone: ZoneInfo) -> datetime:
    """The moment that a feed time stands for."""
    noon = datetime.combine(day, NOON, zone)
    return later(noon, offset - HALF_DAY)


def day_bounds(day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """The first moment of a calendar date, and that of the next one."""
    return utc(datetime.combine(day, time.min, zone)), utc(datetime.combine(day + DAY, time.min, zone))


def dates(first: date, last: date) -> list[date]:
    """Both ends are included."""
    return [first + number * DAY for number in range((last - first).days + 1)]
