"""What the web site, the terminals and the operations room call."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta

from . import feed, render
from .boards import Boards, Departure
from .disruptions import Disruptions
from .models import Journey, Sailing
from .planner import Planner
from .tickets import Ticket, Tickets
from .timetable import Timetable


class Desk:
    def __init__(self, tables: Mapping[str, str]):
        self._network = feed.load(tables)
        self._timetable = Timetable(self._network)
        self._disruptions = Disruptions()
        self._boards = Boards(self._timetable, self._disruptions)
        self._planner = Planner(self._timetable, self._disruptions)
        self._tickets = Tickets(self._network, self._timetable, self._disruptions)

    def sailing(self, trip: str, day: date) -> Sailing:
        """With its expected times."""
        return self._disruptions.expected(self._timetable.sailing(trip, day))

    def delay(self, trip: str, day: date, port: str, minutes: int) -> None:
        self._disruptions.delay(self._timetable.sailing(trip, day), port, timedelta(minutes=minutes))

    def cancel(self, trip: str, day: date) -> None:
        self._disruptions.cancel(self._timetable.sailing(trip, day))

    def reinstate(self, trip: str, day: date) -> None:
        self._disruptions.reinstate(self._timetable.sailing(trip, day))

    def day_board(self, port: str, day: date) -> list[Departure]:
        return self._boards.for_day(self._network.port(port), day)

    def next_departures(self, port: str, now: datetime, hours: float = 3) -> list[Departure]:
        return self._boards.upcoming(self._network.port(port), now, timedelta(hours=hours))

    def screen(self, port: str, now: datetime) -> list[str]:
        return [render.board_line(row) for row in self.next_departures(port, now)]

    def plan(self, origin: str, destination: str, after: datetime) -> Journey | None:
        return self._planner.plan(self._network.port(origin), self._network.port(destination), after)

    def itinerary(self, origin: str, destination: str, after: datetime) -> list[str]:
        journey = self.plan(origin, destination, after)
        return render.itinerary(journey) if journey else ["No boats in the next two days"]

    def sell(self, passenger: str, trip: str, day: date, origin: str, destination: str) -> Ticket:
        return self._tickets.sell(passenger, trip, day, origin, destination)

    def check_in(self, number: int, now: datetime) -> None:
        self._tickets.check_in(number, now)

    def refund(self, number: int, now: datetime) -> int:
        return self._tickets.refund(number, now)

    def compensation(self, number: int) -> int:
        return self._tickets.compensation(number)

    def manifest(self, trip: str, day: date) -> list[str]:
        return self._tickets.manifest(trip, day)
