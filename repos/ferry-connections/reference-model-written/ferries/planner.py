"""Finds the journey that arrives first, in one scan of all crossings in order of departure."""

from datetime import date, datetime, timedelta

from . import clock
from .disruptions import MAX_DELAY, Disruptions
from .models import Journey, Leg, Port
from .timetable import Timetable

HORIZON = timedelta(hours=48)


def _trace_back(reached: dict[Port, Leg], destination: Port) -> Journey:
    legs = [reached[destination]]
    while legs[-1].origin in reached:
        legs.append(reached[legs[-1].origin])
    return Journey(tuple(reversed(legs)))


class Planner:
    def __init__(self, timetable: Timetable, disruptions: Disruptions):
        self._timetable = timetable
        self._disruptions = disruptions

    def plan(self, origin: Port, destination: Port, after: datetime) -> Journey | None:
        if origin == destination:
            raise ValueError("a journey needs two ports")
        start = clock.utc(after)
        limit = start + HORIZON
        ready = {origin: start}
        reached: dict[Port, Leg] = {}
        aboard: dict[tuple[str, date], int] = {}
        for crossing in self._crossings(start, limit):
            sailing, port = crossing.sailing, crossing.destination
            # Python compares two times of one zone by the clock, so everything here is in UTC.
            departs, arrives = clock.utc(crossing.departs), clock.utc(crossing.arrives)
            if crossing.origin in ready and ready[crossing.origin] <= departs < limit:
                aboard.setdefault(sailing.key, crossing.board)
            if sailing.key not in aboard or port == origin:
                continue
            if port not in reached or arrives < clock.utc(reached[port].arrives):
                reached[port] = Leg(sailing, aboard[sailing.key], crossing.alight)
                ready[port] = arrives + port.transfer
        return _trace_back(reached, destination) if destination in reached else None

    def _crossings(self, start: datetime, end: datetime) -> list[Leg]:
        """Each stretch from one port to the next, with expected times."""
        crossings = []
        for scheduled in self._timetable.between(start - MAX_DELAY, end):
            sailing = self._disruptions.expected(scheduled)
            if not sailing.cancelled:
                crossings += [Leg(sailing, index, index + 1) for index in range(len(sailing.calls) - 1)]
        return sorted(crossings, key=lambda crossing: clock.utc(crossing.departs))
