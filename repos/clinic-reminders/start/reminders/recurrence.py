"""Turns bookings into visits."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from . import zones
from .models import Booking, Visit


def _starts(booking: Booking) -> Iterator[datetime]:
    step = timedelta(days=booking.every_days)
    first = zones.from_wall(booking.first, booking.clinic.zone)
    for number in range(booking.count):
        yield first + number * step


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
