"""The departure boards in the terminals."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from . import clock
from .disruptions import MAX_DELAY, Disruptions
from .models import Port, Sailing
from .timetable import Timetable


@dataclass(frozen=True)
class Departure:
    trip: str
    day: date
    vessel: str
    calling_at: tuple[str, ...]
    scheduled: datetime
    expected: datetime
    cancelled: bool

    @property
    def delay(self) -> timedelta:
        return clock.elapsed(self.scheduled, self.expected)


class Boards:
    def __init__(self, timetable: Timetable, disruptions: Disruptions):
        self._timetable = timetable
        self._disruptions = disruptions

    def for_day(self, port: Port, day: date) -> list[Departure]:
        # A clock that is changed across midnight can show a date outside its bounds.
        start, end = clock.day_bounds(day, port.zone)
        nearby = self._scheduled(port, start - clock.HALF_DAY, end + clock.HALF_DAY)
        rows = [row for row in nearby if row.scheduled.date() == day]
        return sorted(rows, key=lambda row: (row.scheduled.timestamp(), row.trip))

    def upcoming(self, port: Port, now: datetime, ahead: timedelta) -> list[Departure]:
        start = clock.utc(now)
        end = start + ahead
        rows = [row for row in self._scheduled(port, start - MAX_DELAY, end) if start <= row.expected < end]
        return sorted(rows, key=lambda row: (row.expected.timestamp(), row.trip))

    def _scheduled(self, port: Port, start: datetime, end: datetime) -> list[Departure]:
        return [self._row(sailing, index) for sailing, index in self._timetable.leaving(port.code, start, end)]

    def _row(self, sailing: Sailing, index: int) -> Departure:
        running = self._disruptions.expected(sailing)
        return Departure(
            trip=sailing.trip.id,
            day=sailing.day,
            vessel=sailing.trip.vessel,
            calling_at=tuple(call.port.name for call in sailing.calls[index + 1 :]),
            scheduled=sailing.calls[index].depart,
            expected=running.calls[index].depart,
            cancelled=running.cancelled,
        )
