"""What the front desk application and the minute timer call."""

from datetime import date, datetime, timedelta

from . import ical, messages, planner, recurrence, zones
from .diary import Diary
from .models import Clinic, Patient, Reminder, Visit
from .outbox import Gateway, Outbox

# No reminder is planned further ahead of its visit than this.
HORIZON = timedelta(days=2)


class Service:
    def __init__(self, gateway: Gateway):
        """`gateway(phone, text)` sends one text or raises GatewayError."""
        self._diary = Diary()
        self._outbox = Outbox(gateway)

    def book(
        self,
        clinic: Clinic,
        patient: Patient,
        wall: datetime,
        *,
        minutes: int = 30,
        count: int = 1,
        every_days: int = 7,
    ) -> int:
        """Book a single visit, or a course of `count`, and return the booking's id."""
        return self._diary.add(clinic, patient, wall, minutes, count, every_days)

    def move(self, booking_id: int, wall: datetime) -> None:
        self._diary.move(booking_id, wall)

    def skip(self, booking_id: int, day: date) -> None:
        self._diary.skip(booking_id, day)

    def cancel(self, booking_id: int) -> None:
        self._diary.cancel(booking_id)

    def visits(self, booking_id: int) -> list[Visit]:
        return recurrence.visits(self._diary.get(booking_id))

    def planned(self, booking_id: int) -> list[Reminder]:
        """The reminders of every visit of the booking, whether sent or not."""
        return [reminder for visit in self.visits(booking_id) for reminder in planner.plan(visit)]

    def calendar_file(self, booking_id: int, now: datetime) -> str:
        return ical.calendar(self.visits(booking_id), now)

    def day_sheet(self, clinic: Clinic, day: date) -> list[str]:
        visits = self._diary.between(*zones.day_bounds(day, clinic.zone))
        return [messages.sheet_line(visit) for visit in visits if visit.clinic.id == clinic.id]

    def tick(self, now: datetime) -> list[Reminder]:
        """Send what is due and return what went."""
        now = zones.as_utc(now)
        sent = []
        for visit in self._diary.between(now, now + HORIZON):
            reminder = planner.current(visit, now)
            if reminder is not None and self._outbox.send(reminder, now):
                sent.append(reminder)
        return sent
