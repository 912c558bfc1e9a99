"""The calendar file attached to a booking's confirmation."""

from datetime import datetime

from . import zones
from .models import Visit

_ESCAPES = str.maketrans({"\\": "\\\\", ";": "\\;", ",": "\\,", "\n": "\\n"})


def _stamp(instant: datetime) -> str:
    return f"{zones.as_utc(instant):%Y%m%dT%H%M%SZ}"


def _event(visit: Visit, now: datetime) -> list[str]:
    day = zones.local_date(visit.start, visit.clinic.zone)
    return [
        "BEGIN:VEVENT",
        f"UID:{visit.clinic.id}-{visit.booking_id}-{day:%Y%m%d}",
        f"DTSTAMP:{_stamp(now)}",
        f"DTSTART:{_stamp(visit.start)}",
        f"DTEND:{_stamp(visit.end)}",
        f"SUMMARY:Appointment at {visit.clinic.name.translate(_ESCAPES)}",
        "END:VEVENT",
    ]


def calendar(visits: list[Visit], now: datetime) -> str:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//reminders//EN"]
    for visit in visits:
        lines += _event(visit, now)
    lines.append("END:VCALENDAR")
    return "".join(line + "\r\n" for line in lines)
