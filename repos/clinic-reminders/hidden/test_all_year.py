import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from reminders import Clinic, GatewayError, Patient, QuietHours, Service

WEST = Clinic("west", "West Clinic", ZoneInfo("America/Los_Angeles"))
RIVER = Clinic("river", "River Clinic", ZoneInfo("Europe/London"))
HARBOUR = Clinic("harbour", "Harbour Clinic", ZoneInfo("Australia/Sydney"))
BAY = Clinic("bay", "Bay Clinic", ZoneInfo("Pacific/Auckland"))
ISLAND = Clinic("island", "Island Clinic", ZoneInfo("Australia/Lord_Howe"))

ADA = Patient("p1", "Ada", "555-0101")
OWL = Patient("p2", "Olu", "555-0102", quiet=None)
REMOTE = Patient("p3", "Rei", "555-0103", zone=ZoneInfo("Asia/Tokyo"), quiet=None)


@pytest.fixture
def texts():
    return []


@pytest.fixture
def service(texts):
    return Service(lambda phone, text: texts.append(text))


def wall(text):
    return datetime.fromisoformat(f"2025-{text}")


def utc(text):
    return wall(text).replace(tzinfo=UTC)


def starts(service, booking):
    return [visit.start.astimezone(UTC) for visit in service.visits(booking)]


def planned(service, booking):
    return {reminder.kind: reminder.send_at.astimezone(UTC) for reminder in service.planned(booking)}


def kinds(service, clinic, text):
    return [reminder.kind for reminder in service.tick(wall(text).replace(tzinfo=clinic.zone))]


def test_visits_in_the_hours_after_a_change_west_of_greenwich(service):
    assert starts(service, service.book(WEST, ADA, wall("03-09 03:00"))) == [utc("03-09 10:00")]
    assert starts(service, service.book(WEST, ADA, wall("11-02 08:00"))) == [utc("11-02 16:00")]


def test_visits_in_the_hours_before_a_change_east_of_greenwich(service):
    assert starts(service, service.book(HARBOUR, ADA, wall("04-05 17:00"))) == [utc("04-05 06:00")]
    assert starts(service, service.book(BAY, ADA, wall("09-27 15:00"))) == [utc("09-27 03:00")]


def test_a_repeated_wall_time_means_the_first(service):
    assert starts(service, service.book(WEST, ADA, wall("11-02 01:30"))) == [utc("11-02 08:30")]
    assert starts(service, service.book(RIVER, ADA, wall("10-26 01:30"))) == [utc("10-26 00:30")]
    assert starts(service, service.book(HARBOUR, ADA, wall("04-06 02:30"))) == [utc("04-05 15:30")]


def test_a_skipped_wall_time_moves_later(service):
    assert starts(service, service.book(WEST, ADA, wall("03-09 02:30"))) == [utc("03-09 10:30")]
    assert starts(service, service.book(RIVER, ADA, wall("03-30 01:30"))) == [utc("03-30 01:30")]
    assert starts(service, service.book(HARBOUR, ADA, wall("10-05 02:30"))) == [utc("10-04 16:30")]


def test_a_jump_of_half_an_hour(service):
    service.book(ISLAND, ADA, wall("10-05 02:10"))
    assert service.day_sheet(ISLAND, date(2025, 10, 5)) == ["02:40-03:10 Ada"]


def test_a_sunday_course_across_the_change(service):
    booking = service.book(WEST, ADA, wall("03-02 09:00"), count=3)
    assert starts(service, booking) == [utc("03-02 17:00"), utc("03-09 16:00"), utc("03-16 16:00")]


def test_a_course_when_the_clocks_go_back(service):
    booking = service.book(BAY, ADA, wall("04-03 16:00"), count=3, every_days=2)
    assert starts(service, booking) == [utc("04-03 03:00"), utc("04-05 03:00"), utc("04-07 04:00")]


def test_a_course_returns_to_its_time_after_a_skipped_wall_time(service):
    booking = service.book(WEST, ADA, wall("03-08 02:30"), count=3, every_days=1)
    assert starts(service, booking) == [utc("03-08 10:30"), utc("03-09 10:30"), utc("03-10 09:30")]


def test_a_course_that_begins_at_a_skipped_wall_time(service):
    booking = service.book(WEST, ADA, wall("03-09 02:30"), count=2)
    assert starts(service, booking) == [utc("03-09 10:30"), utc("03-16 09:30")]


def test_skipping_a_late_visit_after_the_change(service):
    booking = service.book(WEST, ADA, wall("03-04 23:30"), count=3)
    service.skip(booking, date(2025, 3, 11))
    assert starts(service, booking) == [utc("03-05 07:30"), utc("03-19 06:30")]


def test_day_sheets_around_a_long_day(service):
    for text in ["04-05 23:30", "04-06 00:00", "04-06 23:30", "04-07 00:00"]:
        service.book(HARBOUR, ADA, wall(text), minutes=15)
    assert service.day_sheet(HARBOUR, date(2025, 4, 5)) == ["23:30-23:45 Ada"]
    assert service.day_sheet(HARBOUR, date(2025, 4, 6)) == ["00:00-00:15 Ada", "23:30-23:45 Ada"]


def test_a_visits_length_is_elapsed_time(service):
    service.book(RIVER, OWL, wall("03-30 00:30"), minutes=120)
    assert service.day_sheet(RIVER, date(2025, 3, 30)) == ["00:30-03:30 Olu"]


def test_instants_are_handed_out_in_utc(service):
    booking = service.book(HARBOUR, ADA, wall("04-01 09:00"), count=2)
    instants = [visit.start for visit in service.visits(booking)]
    instants += [reminder.send_at for reminder in service.planned(booking)]
    assert [instant.utcoffset() for instant in instants] == [timedelta(0)] * 6


def test_two_hours_ahead_when_the_clocks_go_forward(service):
    booking = service.book(RIVER, OWL, wall("03-30 03:00"))
    assert planned(service, booking) == {"eve": utc("03-29 18:00"), "soon": utc("03-30 00:00")}


def test_two_hours_ahead_when_the_clocks_go_back(service):
    booking = service.book(WEST, OWL, wall("11-02 03:00"))
    assert planned(service, booking) == {"eve": utc("11-02 01:00"), "soon": utc("11-02 09:00")}


def test_two_hours_ahead_when_only_the_patients_clocks_change(service):
    patient = Patient("p4", "Lee", "555-0104", zone=WEST.zone, quiet=None)
    booking = service.book(RIVER, patient, wall("03-09 10:30"))
    assert planned(service, booking)["soon"] == utc("03-09 08:30")


def test_the_evening_before_a_change(service):
    booking = service.book(HARBOUR, ADA, wall("10-05 14:00"))
    assert planned(service, booking) == {"eve": utc("10-04 08:00"), "soon": utc("10-05 01:00")}


def test_the_evening_before_is_the_patients(service, texts):
    booking = service.book(WEST, REMOTE, wall("06-10 17:00"))
    assert planned(service, booking)["eve"] == utc("06-10 09:00")
    service.tick(utc("06-10 09:00"))
    assert texts == ["West Clinic: your appointment is tomorrow at 09:00 your time."]


def test_quiet_hours_end_on_the_morning_of_a_change(service):
    booking = service.book(WEST, ADA, wall("11-02 09:00"))
    assert planned(service, booking)["soon"] == utc("11-02 16:00")


def test_a_reminder_that_would_wait_too_long_is_dropped(service):
    assert set(planned(service, service.book(WEST, ADA, wall("03-09 08:00")))) == {"eve"}
    assert set(planned(service, service.book(WEST, ADA, wall("06-10 23:00")))) == {"eve"}


def test_quiet_hours_in_the_daytime(service):
    patient = Patient("p5", "Noa", "555-0105", quiet=QuietHours(time(9), time(16)))
    booking = service.book(HARBOUR, patient, wall("06-10 17:00"))
    assert planned(service, booking)["soon"] == utc("06-10 06:00")


def test_nothing_goes_during_quiet_hours(service):
    service.book(RIVER, ADA, wall("06-10 14:00"))
    assert kinds(service, RIVER, "06-09 21:00") == []
    assert kinds(service, RIVER, "06-10 08:00") == ["eve"]


def test_only_soon_goes_when_both_are_due(service):
    service.book(RIVER, ADA, wall("06-10 14:00"))
    assert kinds(service, RIVER, "06-10 13:00") == ["soon"]
    assert kinds(service, RIVER, "06-10 13:01") == []


def test_a_visit_moved_to_the_next_day_is_announced_again(service):
    booking = service.book(WEST, ADA, wall("03-17 17:00"))
    assert kinds(service, WEST, "03-16 18:00") == ["eve"]
    assert kinds(service, WEST, "03-17 15:00") == ["soon"]
    service.move(booking, wall("03-18 11:00"))
    assert kinds(service, WEST, "03-17 18:00") == ["eve"]
    assert kinds(service, WEST, "03-18 09:00") == ["soon"]


def test_a_visit_moved_within_the_day_is_not_announced_again(service):
    booking = service.book(HARBOUR, ADA, wall("06-10 09:00"))
    assert kinds(service, HARBOUR, "06-09 18:00") == ["eve"]
    service.move(booking, wall("06-10 15:00"))
    assert kinds(service, HARBOUR, "06-09 19:00") == []
    assert kinds(service, HARBOUR, "06-10 13:00") == ["soon"]


def test_the_same_day_means_the_clinics_day(service):
    booking = service.book(RIVER, REMOTE, wall("06-10 10:00"))
    assert kinds(service, RIVER, "06-09 10:00") == ["eve"]
    service.move(booking, wall("06-10 17:00"))
    assert kinds(service, RIVER, "06-10 10:00") == []
    assert kinds(service, RIVER, "06-10 15:00") == ["soon"]


def test_every_visit_of_a_daily_course_is_announced(service, texts):
    service.book(WEST, ADA, wall("03-07 16:30"), count=4, every_days=1)
    for half_hours in range(7 * 48):
        service.tick(utc("03-06 00:00") + timedelta(minutes=30 * half_hours))
    assert texts == 4 * [
        "West Clinic: your appointment is tomorrow at 16:30.",
        "West Clinic: your appointment is today at 16:30.",
    ]


def test_two_bookings_on_one_day_are_both_announced(service):
    service.book(RIVER, ADA, wall("06-10 11:00"))
    service.book(RIVER, ADA, wall("06-10 15:00"))
    assert kinds(service, RIVER, "06-09 18:00") == ["eve", "eve"]


def test_a_refused_text_is_tried_again():
    failures = [GatewayError("busy")]

    def gateway(phone, text):
        if failures:
            raise failures.pop()

    service = Service(gateway)
    service.book(RIVER, ADA, wall("06-10 14:00"))
    assert [kinds(service, RIVER, f"06-09 18:0{minute}") for minute in range(3)] == [[], ["eve"], []]


def test_a_wall_time_has_no_zone_and_an_instant_has_one(service):
    with pytest.raises(ValueError):
        service.book(WEST, ADA, utc("06-10 14:00"))
    with pytest.raises(ValueError):
        service.tick(wall("06-10 14:00"))


def test_quiet_hours_in_the_daytime_include_their_start_and_not_their_end(service):
    patient = Patient("p5", "Noa", "555-0105", quiet=QuietHours(time(9), time(16)))
    booking = service.book(HARBOUR, patient, wall("06-10 11:00"))
    assert set(planned(service, booking)) == {"eve"}
    assert kinds(service, HARBOUR, "06-10 09:00") == []
    service.move(booking, wall("06-10 18:00"))
    assert kinds(service, HARBOUR, "06-10 16:00") == ["soon"]


HALF_HOUR = timedelta(minutes=30)


def instant_of(reading, zone):
    """Found by watching the clock: its first showing of `reading`, or when it would have shown it but for a jump."""
    instant = reading.replace(tzinfo=UTC) - timedelta(hours=15)
    while (shown := instant.astimezone(zone).replace(tzinfo=None)) < reading:
        expected = instant + (reading - shown)
        instant += HALF_HOUR
    return instant if shown == reading else expected


def is_quiet(patient, instant, zone):
    if patient.quiet is None:
        return False
    start, end = patient.quiet.start.hour, patient.quiet.end.hour
    return (instant.astimezone(zone).hour - start) % 24 < (end - start) % 24


def reminders_of(patient, zone, start):
    eve = instant_of(datetime.combine(start.astimezone(zone).date() - timedelta(days=1), time(18)), zone)
    found = {}
    for kind, instant in [("eve", eve), ("soon", start - 4 * HALF_HOUR)]:
        while is_quiet(patient, instant, zone):
            instant += HALF_HOUR
        if instant < start:
            found[kind] = instant
    return found


@pytest.mark.parametrize(
    ("clinic", "change"),
    [(WEST, "03-09"), (WEST, "11-02"), (RIVER, "03-30"), (RIVER, "10-26"), (BAY, "09-28"), (ISLAND, "04-06")],
    ids=lambda value: getattr(value, "id", value),
)
def test_random_diaries_agree_with_watching_the_clock(service, clinic, change):
    rng = random.Random(change)
    midnight = wall(f"{change} 00:00")
    diary, gone = {}, set()

    def some_time():
        return midnight + timedelta(days=rng.choice([-1, 0, 0, 1])) + rng.randrange(rng.choice([9, 48])) * HALF_HOUR

    def note(booking, patient, first, count):
        zone = patient.zone or clinic.zone
        instants = [instant_of(first + timedelta(days=number), clinic.zone) for number in range(count)]
        visits = [(start, reminders_of(patient, zone, start)) for start in instants]
        diary[booking] = patient, zone, visits
        assert starts(service, booking) == instants
        assert [(r.kind, r.send_at) for r in service.planned(booking)] == [x for _, due in visits for x in due.items()]

    for number in range(8):
        quiet = rng.choice([None, QuietHours(), QuietHours(time(9), time(19)), QuietHours(time(17), time(6))])
        patient = Patient(f"p{number}", "Kim", "555-0100", rng.choice([None, None, WEST.zone, HARBOUR.zone]), quiet)
        first, count = some_time(), 1 if number < 5 else 3
        note(service.book(clinic, patient, first, count=count, every_days=1), patient, first, count)

    for step in range(-96, 96):
        now = instant_of(midnight, clinic.zone) + step * HALF_HOUR
        if rng.random() < 0.06:
            booking, first = rng.choice(list(diary)[:5]), some_time()
            service.move(booking, first)
            note(booking, diary[booking][0], first, 1)
        expected = set()
        for booking, (patient, zone, visits) in diary.items():
            for start, reminders in visits:
                due = [kind for kind, instant in reminders.items() if instant <= now < start]
                key = booking, start.astimezone(clinic.zone).date(), due and due[-1]
                if due and not is_quiet(patient, now, zone) and key not in gone:
                    gone.add(key)
                    expected.add((booking, start, due[-1]))
        sent = service.tick(now.astimezone(clinic.zone))
        assert sorted((r.visit.booking_id, r.visit.start, r.kind) for r in sent) == sorted(expected), now


def test_a_time_with_a_zone_is_still_refused_as_a_wall_time(service):
    with pytest.raises(ValueError):
        service.visits(service.book(WEST, ADA, utc("06-02 09:00")))
