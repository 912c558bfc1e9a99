"""Reads the operators' tables. Each is CSV text without a heading, with the columns below."""

import csv
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from . import clock
from .calendars import Calendar, parse_weekdays
from .errors import FeedError
from .models import Fare, Line, Network, Port, Stop, Trip

COLUMNS = {
    "ports": ("code", "name", "zone", "transfer minutes"),
    "lines": ("id", "name", "zone"),
    "calendars": ("id", "weekdays", "first day", "last day"),
    "exceptions": ("calendar", "day", "add or remove"),
    "stops": ("trip", "port", "arrive", "depart"),
    "trips": ("id", "line", "calendar", "vessel"),
    "fares": ("line", "origin", "destination", "passage", "cabin"),
}


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        raise ValueError(f"unknown time zone {name!r}") from None


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ValueError(f"not a whole number: {text!r}")
    return int(text)


def _known(table: Mapping, key: str, kind: str):
    if key not in table:
        raise ValueError(f"unknown {kind} {key!r}")
    return table[key]


def _add(table: dict, key, value) -> None:
    if key in table:
        raise ValueError(f"{key!r} is given twice")
    table[key] = value


class _Reader:
    """Has a method for a row of each table."""

    def __init__(self):
        self.network = Network()
        self._lines: dict[str, Line] = {}
        self._calendars: dict[str, Calendar] = {}
        self._stops: dict[str, list[Stop]] = defaultdict(list)

    def ports(self, code, name, zone, transfer):
        _add(self.network.ports, code, Port(code, name, _zone(zone), timedelta(minutes=_count(transfer))))

    def lines(self, line_id, name, zone):
        _add(self._lines, line_id, Line(line_id, name, _zone(zone)))

    def calendars(self, calendar_id, weekdays, first, last):
        season = date.fromisoformat(first), date.fromisoformat(last)
        _add(self._calendars, calendar_id, Calendar(calendar_id, parse_weekdays(weekdays), *season))

    def exceptions(self, calendar_id, day, action):
        runs = _known({"add": True, "remove": False}, action, "action")
        _known(self._calendars, calendar_id, "calendar").add_exception(date.fromisoformat(day), runs)

    def stops(self, trip_id, code, arrive, depart):
        """A trip's stops come in order. One of the two times may be left empty, and is then the same as the other."""
        port = _known(self.network.ports, code, "port")
        stop = Stop(port, clock.parse_offset(arrive or depart), clock.parse_offset(depart or arrive))
        earlier = self._stops[trip_id]
        if stop.depart < stop.arrive or (earlier and stop.arrive <= earlier[-1].depart):
            raise ValueError(f"the times of trip {trip_id} do not go forward")
        if any(other.port == port for other in earlier):
            raise ValueError(f"trip {trip_id} calls at {code} twice")
        earlier.append(stop)

    def trips(self, trip_id, line_id, calendar_id, vessel):
        stops = tuple(self._stops[trip_id])
        if len(stops) < 2:
            raise ValueError(f"trip {trip_id} needs two stops")
        line = _known(self._lines, line_id, "line")
        calendar = _known(self._calendars, calendar_id, "calendar")
        _add(self.network.trips, trip_id, Trip(trip_id, line, calendar, vessel, stops))

    def fares(self, line_id, origin, destination, passage, cabin):
        _known(self._lines, line_id, "line")
        for code in (origin, destination):
            _known(self.network.ports, code, "port")
        _add(self.network.fares, (line_id, origin, destination), Fare(_count(passage), _count(cabin or "0")))


def _read_table(name: str, text: str, take: Callable[..., None]) -> None:
    for number, row in enumerate(csv.reader(text.strip().splitlines()), start=1):
        cells = [cell.strip() for cell in row]
        if not any(cells):
            continue
        if len(cells) != len(COLUMNS[name]):
            raise FeedError(name, number, f"expected {', '.join(COLUMNS[name])}")
        try:
            take(*cells)
        except ValueError as error:
            raise FeedError(name, number, str(error)) from None


def load(tables: Mapping[str, str]) -> Network:
    """A table that is left out is empty."""
    if unknown := sorted(tables.keys() - COLUMNS.keys()):
        raise FeedError(unknown[0], 0, "there is no such table")
    reader = _Reader()
    for name in COLUMNS:
        _read_table(name, tables.get(name, ""), getattr(reader, name))
    return reader.network
