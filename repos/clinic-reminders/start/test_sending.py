from datetime import datetime
from zoneinfo import ZoneInfo

from reminders import Clinic, Patient, Service

LONDON = ZoneInfo("Europe/London")
RIVER = Clinic("river", "River Clinic", LONDON)
BEN = Patient("p2", "Ben", "555-0102")


def test_each_reminder_goes_once():
    texts = []
    service = Service(lambda phone, text: texts.append(text))
    service.book(RIVER, BEN, datetime(2025, 6, 10, 14))
    for day, hour in [(9, 17), (9, 18), (9, 19), (10, 11), (10, 12), (10, 13), (10, 14)]:
        service.tick(datetime(2025, 6, day, hour, tzinfo=LONDON))
    assert texts == [
        "River Clinic: your appointment is tomorrow at 14:00.",
        "River Clinic: your appointment is today at 14:00.",
    ]


def test_a_reminder_waits_for_the_end_of_quiet_hours():
    service = Service(lambda phone, text: None)
    booking = service.book(RIVER, BEN, datetime(2025, 6, 10, 9))
    assert service.planned(booking)[-1].send_at == datetime(2025, 6, 10, 8, tzinfo=LONDON)
