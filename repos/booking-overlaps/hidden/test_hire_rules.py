from datetime import datetime, timedelta

import pytest

from hire import Booking, Resource, Schedule, Unavailable

STUDIO = Resource("studio")
CHAIRS = Resource("chair", units=10)
VAN = Resource("van", turnaround=timedelta(minutes=30))
BIKES = Resource("bike", units=3, turnaround=timedelta(minutes=30))


def at(hour, minute=0):
    return datetime(2025, 5, 12, hour, minute)


@pytest.fixture
def schedule():
    return Schedule()


def test_a_booking_fits_a_gap_exactly(schedule):
    late = schedule.book(STUDIO, at(11), at(12))
    early = schedule.book(STUDIO, at(9), at(10))
    middle = schedule.book(STUDIO, at(10), at(11))
    assert schedule.bookings(STUDIO) == [early, middle, late]


def test_enclosing_and_enclosed_times_clash(schedule):
    schedule.book(STUDIO, at(10), at(12))
    for start, end in [(at(9), at(13)), (at(10, 30), at(11)), (at(10), at(12))]:
        with pytest.raises(Unavailable):
            schedule.book(STUDIO, start, end)


def test_the_busiest_moment_decides(schedule):
    schedule.book(CHAIRS, at(8), at(11), 2)
    schedule.book(CHAIRS, at(10), at(12), 5)
    schedule.book(CHAIRS, at(13), at(15), 4)
    assert schedule.available(CHAIRS, at(9), at(14)) == 3
    assert schedule.available(CHAIRS, at(11), at(14)) == 5
    with pytest.raises(Unavailable):
        schedule.book(CHAIRS, at(9), at(14), 4)
    schedule.book(CHAIRS, at(9), at(14), 3)
    assert schedule.available(CHAIRS, at(9), at(14)) == 0


def test_units_are_handed_on_at_the_same_moment(schedule):
    schedule.book(CHAIRS, at(10), at(11), 4)
    schedule.book(CHAIRS, at(9), at(10), 6)
    assert schedule.available(CHAIRS, at(9), at(11)) == 4


def test_no_more_than_the_resource_has(schedule):
    assert schedule.available(CHAIRS, at(9), at(10)) == 10
    with pytest.raises(Unavailable):
        schedule.book(CHAIRS, at(9), at(10), 11)


def test_turnaround_after_an_earlier_booking(schedule):
    schedule.book(VAN, at(9), at(10))
    assert schedule.available(VAN, at(10, 29), at(11)) == 0
    assert schedule.available(VAN, at(10, 30), at(11)) == 1


def test_turnaround_before_a_later_booking(schedule):
    schedule.book(VAN, at(12), at(13))
    assert schedule.available(VAN, at(10), at(11, 31)) == 0
    with pytest.raises(Unavailable):
        schedule.book(VAN, at(10), at(11, 50))
    assert schedule.book(VAN, at(10), at(11, 30)).end == at(11, 30)


def test_turnaround_with_several_units(schedule):
    schedule.book(BIKES, at(9), at(10))
    schedule.book(BIKES, at(10, 15), at(11))
    schedule.book(BIKES, at(11, 30), at(12))
    assert schedule.available(BIKES, at(8), at(10)) == 1
    assert schedule.available(BIKES, at(10, 30), at(12)) == 2


def test_a_booking_moves_over_its_old_times(schedule):
    booking = schedule.book(CHAIRS, at(9), at(10), 8)
    moved = schedule.move(booking.id, at(9, 15), at(10, 15))
    assert moved == Booking(booking.id, CHAIRS, at(9, 15), at(10, 15), 8)
    assert schedule.bookings(CHAIRS) == [moved]


def test_a_move_respects_turnaround(schedule):
    booking = schedule.book(VAN, at(9), at(10))
    schedule.book(VAN, at(12), at(13))
    with pytest.raises(Unavailable):
        schedule.move(booking.id, at(11), at(11, 45))
    assert schedule.move(booking.id, at(9, 30), at(11, 30)).end == at(11, 30)


def test_a_move_needs_the_whole_quantity(schedule):
    booking = schedule.book(CHAIRS, at(9), at(11), 4)
    schedule.book(CHAIRS, at(9), at(11), 4)
    schedule.book(CHAIRS, at(11), at(12), 7)
    with pytest.raises(Unavailable):
        schedule.move(booking.id, at(10), at(12))
    assert schedule.available(CHAIRS, at(9), at(11)) == 2


def test_a_refused_move_changes_nothing(schedule):
    first = schedule.book(STUDIO, at(9), at(10))
    second = schedule.book(STUDIO, at(11), at(12))
    with pytest.raises(Unavailable):
        schedule.move(first.id, at(11), at(13))
    with pytest.raises(ValueError):
        schedule.move(first.id, at(15), at(14))
    assert schedule.bookings(STUDIO) == [first, second]


def test_turnaround_does_not_excuse_bad_times(schedule):
    with pytest.raises(ValueError):
        schedule.book(VAN, at(9), at(9))
    with pytest.raises(ValueError):
        schedule.available(VAN, at(9), at(8, 50))
    with pytest.raises(ValueError):
        schedule.book(VAN, at(9), at(10), 0)


def test_cancelled_bookings_and_other_resources_do_not_count(schedule):
    schedule.cancel(schedule.book(STUDIO, at(9), at(10)).id)
    schedule.book(VAN, at(9), at(10))
    assert schedule.available(STUDIO, at(9), at(10)) == 1
