"""The records that the rest of the package passes around."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Clinic:
    id: str
    name: str
    zone: ZoneInfo


@dataclass(frozen=True)
class QuietHours:
    start: time = time(21)
    end: time = time(8)

    def __post_init__(self):
        if self.start == self.end:
            raise ValueError("quiet hours cannot last all day")


@dataclass(frozen=True)
class Patient:
    id: str
    name: str
    phone: str
    zone: ZoneInfo | None = None
    quiet: QuietHours | None = QuietHours()


@dataclass
class Booking:
    """A single visit or a course. `first` is a wall time of the clinic."""

    id: int
    clinic: Clinic
    patient: Patient
    first: datetime
    minutes: int
    count: int = 1
    every_days: int = 7
    skipped: set[date] = field(default_factory=set)


@dataclass(frozen=True)
class Visit:
    """One attendance. `start` is an instant."""

    booking_id: int
    clinic: Clinic
    patient: Patient
    start: datetime
    minutes: int

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.minutes)

    @property
    def patient_zone(self) -> ZoneInfo:
        return self.patient.zone or self.clinic.zone


@dataclass(frozen=True)
class Reminder:
    visit: Visit
    kind: str
    send_at: datetime
