"""A hire desk's bookings of pooled units, with turnaround time between them."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "booking-overlaps",
    family="realistic",
    series="small",
    language="python",
    files=["hire/schedule.py", "hire/usage.py"],
)
def test_booking_overlaps(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
