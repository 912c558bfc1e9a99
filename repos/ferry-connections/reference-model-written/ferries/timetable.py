"""Turns trips into sailings, as they are scheduled."""

from collections.abc import Iterator
from datetime import date, datetime

from . import clock
from .errors import NotFound
from .models import Call, Network, Sailing, Trip


def _expand(trip: Trip, day: date) -> Sailing:
    calls = []
    for stop in trip.stops:
        arrive = clock.on_service_day(day, stop.arrive, trip.line.zone)
        depart = clock.on_service_day(day, stop.depart, trip.line.zone)
        calls.append(Call(stop.port, arrive.astimezone(stop.port.zone), depart.astimezone(stop.port.zone)))
    return Sailing(trip, day, tuple(calls))


def _service_days(trip: Trip, start: datetime, end: datetime) -> list[date]:
    """The days whose sailing could be under way between the two moments.

    When the clocks change, a service day does not begin at midnight, so there is a day to spare at each end.
    """
    earliest = (clock.utc(start) - trip.stops[-1].arrive).astimezone(trip.line.zone).date() - clock.DAY
    latest = (clock.utc(end) - trip.stops[0].depart).astimezone(trip.line.zone).date() + clock.DAY
    return [day for day in clock.dates(earliest, latest) if trip.calendar.runs_on(day)]


class Timetable:
    def __init__(self, network: Network):
        self._network = network

    def sailing(self, trip_id: str, day: date) -> Sailing:
        trip = self._network.trip(trip_id)
        if not trip.calendar.runs_on(day):
            raise NotFound(f"trip {trip_id} does not run on {day}")
        return _expand(trip, day)

    def between(self, start: datetime, end: datetime) -> Iterator[Sailing]:
        """The sailings that leave some port at `start` or later, and before `end`."""
        start, end = clock.utc(start), clock.utc(end)
        for trip in self._network.trips.values():
            for day in _service_days(trip, start, end):
                sailing = _expand(trip, day)
                if any(start <= call.depart < end for call in sailing.calls[:-1]):
                    yield sailing

    def leaving(self, port: str, start: datetime, end: datetime) -> Iterator[tuple[Sailing, int]]:
        """The same for one port, each with the port's place in its calls."""
        start, end = clock.utc(start), clock.utc(end)
        for sailing in self.between(start, end):
            for index, call in enumerate(sailing.calls[:-1]):
                if call.port.code == port and start <= call.depart < end:
                    yield sailing, index
