from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from reminders import Clinic, Patient, Service

WEST = Clinic("west", "West Clinic", ZoneInfo("America/Los_Angeles"))
ADA = Patient("p1", "Ada", "555-0101")


@pytest.fixture
def service():
    return Service(lambda phone, text: None)


def test_a_visit_is_booked_on_the_clinics_clock(service):
    booking = service.book(WEST, ADA, datetime(2025, 1, 14, 10))
    assert [visit.start for visit in service.visits(booking)] == [datetime(2025, 1, 14, 18, tzinfo=UTC)]


def test_a_skipped_visit_is_left_out(service):
    booking = service.book(WEST, ADA, datetime(2025, 1, 14, 17), count=3)
    service.skip(booking, date(2025, 1, 21))
    assert len(service.visits(booking)) == 2
    assert service.day_sheet(WEST, date(2025, 1, 21)) == []


def test_the_calendar_file_is_in_utc(service):
    booking = service.book(WEST, ADA, datetime(2025, 1, 14, 10))
    assert "DTSTART:20250114T180000Z" in service.calendar_file(booking, datetime(2025, 1, 2, tzinfo=UTC))


def test_a_course_keeps_its_time(service):
    service.book(WEST, ADA, datetime(2025, 3, 4, 10), count=3)
    assert service.day_sheet(WEST, date(2025, 3, 11)) == ["10:00-10:30 Ada"]


def test_a_visit_on_the_morning_the_clocks_change(service):
    service.book(WEST, ADA, datetime(2025, 3, 9, 9), minutes=240)
    assert service.day_sheet(WEST, date(2025, 3, 9)) == ["09:00-13:00 Ada"]
