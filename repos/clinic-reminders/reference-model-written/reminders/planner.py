"""Decides when each reminder goes out."""

from datetime import datetime, time, timedelta

from . import quiet, zones
from .models import Reminder, Visit

EVE_CLOCK = time(18)
SOON_LEAD = timedelta(hours=2)


def _wanted(visit: Visit) -> dict[str, datetime]:
    zone = visit.patient_zone
    day = zones.local_date(visit.start, zone)
    return {
        "eve": zones.at(day - timedelta(days=1), EVE_CLOCK, zone),
        "soon": zones.as_utc(visit.start) - SOON_LEAD,
    }


def plan(visit: Visit) -> list[Reminder]:
    """The visit's reminders, `eve` before `soon`."""
    reminders = []
    for kind, wanted in _wanted(visit).items():
        send_at = quiet.next_allowed(wanted, visit.patient.quiet, visit.patient_zone)
        if send_at < visit.start:
            reminders.append(Reminder(visit, kind, send_at))
    return reminders


def current(visit: Visit, now: datetime) -> Reminder | None:
    """The reminder that the patient should have at `now`, sent or not."""
    if now >= visit.start or quiet.is_quiet(now, visit.patient.quiet, visit.patient_zone):
        return None
    due = [reminder for reminder in plan(visit) if reminder.send_at <= now]
    return due[-1] if due else None
