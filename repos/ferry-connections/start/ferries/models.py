"""The network as the feed describes it, and the sailings that are made from it."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from . import clock
from .calendars import Calendar
from .errors import NotFound


@dataclass(frozen=True)
class Port:
    code: str
    name: str
    zone: ZoneInfo
    transfer: timedelta


@dataclass(frozen=True)
class Line:
    id: str
    name: str
    zone: ZoneInfo


@dataclass(frozen=True)
class Stop:
    """A port of a trip, with its feed times."""

    port: Port
    arrive: timedelta
    depart: timedelta


@dataclass(frozen=True)
class Trip:
    id: str
    line: Line
    calendar: Calendar
    vessel: str
    stops: tuple[Stop, ...]

    def index(self, port: str) -> int:
        for index, stop in enumerate(self.stops):
            if stop.port.code == port:
                return index
        raise NotFound(f"trip {self.id} does not call at {port}")


@dataclass(frozen=True)
class Call:
    """A port of a sailing, with times in the port's zone."""

    port: Port
    arrive: datetime
    depart: datetime


@dataclass(frozen=True)
class Sailing:
    trip: Trip
    day: date
    calls: tuple[Call, ...]
    cancelled: bool = False

    @property
    def key(self) -> tuple[str, date]:
        return self.trip.id, self.day


@dataclass(frozen=True)
class Leg:
    """A ride on one sailing. `board` and `alight` are places in its calls."""

    sailing: Sailing
    board: int
    alight: int

    @property
    def origin(self) -> Port:
        return self.sailing.calls[self.board].port

    @property
    def destination(self) -> Port:
        return self.sailing.calls[self.alight].port

    @property
    def departs(self) -> datetime:
        return self.sailing.calls[self.board].depart

    @property
    def arrives(self) -> datetime:
        return self.sailing.calls[self.alight].arrive

    @property
    def duration(self) -> timedelta:
        return clock.elapsed(self.departs, self.arrives)


@dataclass(frozen=True)
class Journey:
    legs: tuple[Leg, ...]

    @property
    def departs(self) -> datetime:
        return self.legs[0].departs

    @property
    def arrives(self) -> datetime:
        return self.legs[-1].arrives

    @property
    def duration(self) -> timedelta:
        return clock.elapsed(self.departs, self.arrives)


@dataclass(frozen=True)
class Fare:
    """In cents."""

    passage: int
    cabin: int


@dataclass
class Network:
    ports: dict[str, Port] = field(default_factory=dict)
    trips: dict[str, Trip] = field(default_factory=dict)
    fares: dict[tuple[str, str, str], Fare] = field(default_factory=dict)

    def port(self, code: str) -> Port:
        if code not in self.ports:
            raise NotFound(f"no port {code}")
        return self.ports[code]

    def trip(self, trip_id: str) -> Trip:
        if trip_id not in self.trips:
            raise NotFound(f"no trip {trip_id}")
        return self.trips[trip_id]
