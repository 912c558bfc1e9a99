"""A clinic's courses drift and its reminders go missing around clock changes and midnight UTC."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "clinic-reminders",
    family="realistic",
    series="hard",
    language="python",
    files=[
        "reminders/outbox.py",
        "reminders/planner.py",
        "reminders/quiet.py",
        "reminders/recurrence.py",
        "reminders/zones.py",
    ],
)
def test_clinic_reminders(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
