"""Turns bookings into visits."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from . import zones
from .models import Booking, Visit


def _starts(booking: Booking) -> Iterator[datetime]:
    step = timedelta(days=booking.every_days)
    for number in range(booking.count):
        # Step the wall time as it was entered, so that a clock change never carries over to other visits.
        yield zones.from_wall(booking.first + number * step, booking.clinic.zone)


def visits(booking: Booking) -> list[Visit]:
    """The booking's visits in order, without the skipped ones."""
    return [
        Visit(booking.id, booking.clinic, booking.patient, start, booking.minutes)
        for start in _starts(booking)
        if zones.local_date(start, booking.clinic.zone) not in booking.skipped
    ]


def falls_on(booking: Booking, day: date) -> bool:
    """Whether the booking has a visit on that date at the clinic."""
    return any(zones.local_date(visit.start, booking.clinic.zone) == day for visit in visits(booking))
