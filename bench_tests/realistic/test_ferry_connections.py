"""Ferry times slip on the nights when the clocks change, and boards, journeys and tickets lean on the slip."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "ferry-connections",
    family="realistic",
    series="hard",
    language="python",
    format="edits",
    files=[
        "ferries/boards.py",
        "ferries/calendars.py",
        "ferries/clock.py",
        "ferries/disruptions.py",
        "ferries/fares.py",
        "ferries/planner.py",
        "ferries/tickets.py",
        "ferries/timetable.py",
    ],
)
def test_ferry_connections(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
