"""A lending library's due dates and fines, with closed days and caps."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "library-fines",
    family="realistic",
    series="small",
    language="ruby",
    files=["lib/lending/calendar.rb", "lib/lending/fines.rb"],
)
def test_library_fines(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", minitest())
    judge.tests("hidden_tests", minitest(), hidden=True)
