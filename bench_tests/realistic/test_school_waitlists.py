"""School places go empty or astray: a short cascade, replaced offers, piecemeal lapsing and a stale ranking."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "school-waitlists",
    family="realistic",
    series="hard",
    language="ruby",
    format="edits",
    files=[
        "lib/admissions/roll.rb",
        "lib/admissions/offers.rb",
        "lib/admissions/priority.rb",
        "lib/admissions/choices.rb",
        "lib/admissions/waitlists.rb",
        "lib/admissions/allocator.rb",
        "lib/admissions/deadlines.rb",
        "lib/admissions/casework.rb",
    ],
)
def test_school_waitlists(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", minitest())
    judge.tests("hidden_tests", minitest(), hidden=True)
