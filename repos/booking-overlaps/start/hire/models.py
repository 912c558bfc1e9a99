from dataclasses import dataclass
from datetime import datetime, timedelta


class Unavailable(Exception):
    """Too few units are free."""


@dataclass(frozen=True)
class Resource:
    name: str
    units: int = 1
    turnaround: timedelta = timedelta(0)


@dataclass(frozen=True)
class Booking:
    id: int
    resource: Resource
    start: datetime
    end: datetime
    quantity: int
