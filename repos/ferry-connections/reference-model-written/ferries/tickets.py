"""Tickets that have been sold, and what their holders are owed."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import count

from . import clock, fares
from .disruptions import Disruptions
from .errors import NotFound, Refused
from .models import Leg, Network
from .timetable import Timetable

CHECK_IN_OPENS = timedelta(hours=3)
CHECK_IN_CLOSES = timedelta(minutes=10)
TOLERATED_DELAY = timedelta(minutes=90)
REFUND_BY_NOTICE = ((timedelta(hours=24), 100), (timedelta(hours=2), 50))
COMPENSATION_BY_DELAY = ((timedelta(hours=2), 50), (timedelta(hours=1), 25))


@dataclass
class Ticket:
    """`departs` is the scheduled time, as it is printed. `day` is the service day of the sailing."""

    number: int
    passenger: str
    trip: str
    origin: str
    destination: str
    departs: datetime
    price: int
    day: date
    state: str = "sold"


def _percent(scale: tuple[tuple[timedelta, int], ...], length: timedelta) -> int:
    return next((percent for least, percent in scale if length >= least), 0)


class Tickets:
    def __init__(self, network: Network, timetable: Timetable, disruptions: Disruptions):
        self._network = network
        self._timetable = timetable
        self._disruptions = disruptions
        self._sold: dict[int, Ticket] = {}
        self._numbers = count(1001)

    def get(self, number: int) -> Ticket:
        if number not in self._sold:
            raise NotFound(f"no ticket {number}")
        return self._sold[number]

    def sell(self, passenger: str, trip_id: str, day: date, origin: str, destination: str) -> Ticket:
        scheduled, expected = self._legs(trip_id, day, origin, destination)
        if expected.sailing.cancelled:
            raise Refused("the sailing is cancelled")
        price = fares.price(self._network, scheduled)
        ticket = Ticket(next(self._numbers), passenger, trip_id, origin, destination, scheduled.departs, price, day)
        self._sold[ticket.number] = ticket
        return ticket

    def check_in(self, number: int, now: datetime) -> None:
        ticket = self._unused(number)
        _, expected = self._legs_of(ticket)
        if expected.sailing.cancelled:
            raise Refused("the sailing is cancelled")
        if not CHECK_IN_CLOSES <= clock.elapsed(now, expected.departs) <= CHECK_IN_OPENS:
            raise Refused("check-in is not open")
        ticket.state = "checked in"

    def refund(self, number: int, now: datetime) -> int:
        """Give the ticket up, and return the cents that are paid back."""
        ticket = self._unused(number)
        scheduled, expected = self._legs_of(ticket)
        ticket.state = "refunded"
        if expected.sailing.cancelled or clock.elapsed(scheduled.departs, expected.departs) > TOLERATED_DELAY:
            return ticket.price
        return fares.share(ticket.price, _percent(REFUND_BY_NOTICE, clock.elapsed(now, scheduled.departs)))

    def compensation(self, number: int) -> int:
        """Only a passenger who has checked in is owed any."""
        ticket = self.get(number)
        if ticket.state != "checked in":
            return 0
        scheduled, expected = self._legs_of(ticket)
        late = clock.elapsed(scheduled.arrives, expected.arrives)
        return fares.share(ticket.price, _percent(COMPENSATION_BY_DELAY, late))

    def manifest(self, trip_id: str, day: date) -> list[str]:
        """In alphabetical order."""
        held = [ticket for ticket in self._sold.values() if ticket.trip == trip_id and ticket.state != "refunded"]
        return sorted(ticket.passenger for ticket in held if ticket.day == day)

    def _unused(self, number: int) -> Ticket:
        ticket = self.get(number)
        if ticket.state != "sold":
            raise Refused(f"ticket {number} is already {ticket.state}")
        return ticket

    def _legs_of(self, ticket: Ticket) -> tuple[Leg, Leg]:
        return self._legs(ticket.trip, ticket.day, ticket.origin, ticket.destination)

    def _legs(self, trip_id: str, day: date, origin: str, destination: str) -> tuple[Leg, Leg]:
        """As scheduled, and as expected."""
        sailing = self._timetable.sailing(trip_id, day)
        board, alight = sailing.trip.index(origin), sailing.trip.index(destination)
        if alight <= board:
            raise Refused(f"trip {trip_id} does not go from {origin} to {destination}")
        return Leg(sailing, board, alight), Leg(self._disruptions.expected(sailing), board, alight)
