"""The bookings of all clinics."""

from datetime import date, datetime
from itertools import count as counter

from . import recurrence
from .models import Booking, Clinic, Patient, Visit


def _require_wall(wall: datetime) -> None:
    if wall.tzinfo is not None:
        raise ValueError("enter the time on the clinic's clock, without a zone")


class Diary:
    def __init__(self):
        self._bookings: dict[int, Booking] = {}
        self._ids = counter(1)

    def add(self, clinic: Clinic, patient: Patient, first: datetime, minutes: int, count: int, every_days: int) -> int:
        _require_wall(first)
        if min(minutes, count, every_days) < 1:
            raise ValueError("minutes, count and every_days must be positive")
        booking = Booking(next(self._ids), clinic, patient, first, minutes, count, every_days)
        self._bookings[booking.id] = booking
        return booking.id

    def get(self, booking_id: int) -> Booking:
        try:
            return self._bookings[booking_id]
        except KeyError:
            raise LookupError(f"no booking {booking_id}") from None

    def move(self, booking_id: int, wall: datetime) -> None:
        _require_wall(wall)
        booking = self.get(booking_id)
        if booking.count > 1:
            raise ValueError("a course cannot be moved; skip the visit and book a single one")
        booking.first = wall
        booking.skipped.clear()

    def skip(self, booking_id: int, day: date) -> None:
        booking = self.get(booking_id)
        if not recurrence.falls_on(booking, day):
            raise ValueError(f"booking {booking_id} has no visit on {day}")
        booking.skipped.add(day)

    def cancel(self, booking_id: int) -> None:
        del self._bookings[self.get(booking_id).id]

    def between(self, start: datetime, end: datetime) -> list[Visit]:
        """The visits that begin at `start` or later and before `end`, in order."""
        found = [
            visit
            for booking in self._bookings.values()
            for visit in recurrence.visits(booking)
            if start <= visit.start < end
        ]
        return sorted(found, key=lambda visit: (visit.start, visit.booking_id))
