from datetime import datetime

import pytest

from hire import Resource, Schedule, Unavailable

STUDIO = Resource("studio")
PROJECTORS = Resource("projector", units=2)


def at(hour, minute=0):
    return datetime(2025, 5, 12, hour, minute)


def test_a_clash_is_refused():
    schedule = Schedule()
    schedule.book(STUDIO, at(9), at(11))
    with pytest.raises(Unavailable):
        schedule.book(STUDIO, at(10), at(12))


def test_one_booking_may_follow_another():
    schedule = Schedule()
    schedule.book(STUDIO, at(9), at(10))
    schedule.book(STUDIO, at(10), at(11))
    assert len(schedule.bookings(STUDIO)) == 2


def test_separate_bookings_share_a_unit():
    schedule = Schedule()
    schedule.book(PROJECTORS, at(9), at(10))
    schedule.book(PROJECTORS, at(11), at(12))
    assert schedule.available(PROJECTORS, at(9), at(12)) == 1
