"""The wording of texts and day sheets."""

from datetime import datetime

from . import zones
from .models import Visit


def _day(visit: Visit, now: datetime) -> str:
    day = zones.local_date(visit.start, visit.patient_zone)
    ahead = (day - zones.local_date(now, visit.patient_zone)).days
    return {0: "today", 1: "tomorrow"}.get(ahead, f"on {day.isoformat()}")


def reminder_text(visit: Visit, now: datetime) -> str:
    start = zones.in_zone(visit.start, visit.patient_zone)
    text = f"{visit.clinic.name}: your appointment is {_day(visit, now)} at {start:%H:%M}"
    if visit.patient_zone.key != visit.clinic.zone.key:
        text += " your time"
    return text + "."


def sheet_line(visit: Visit) -> str:
    start = zones.in_zone(visit.start, visit.clinic.zone)
    end = zones.in_zone(visit.end, visit.clinic.zone)
    return f"{start:%H:%M}-{end:%H:%M} {visit.patient.name}"
