"""A live PostgreSQL table moves to partitions, and leaves behind its views, its numbering and some corrected rows."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "scan-partitions",
    family="realistic",
    series="hard",
    language="python",
    environment="postgres",
    format="edits",
    files=[
        "tracking/catalog.py",
        "tracking/months.py",
        "tracking/move/copying.py",
        "tracking/move/mirror.py",
        "tracking/move/numbering.py",
        "tracking/move/preparing.py",
        "tracking/move/state.py",
        "tracking/move/switching.py",
        "tracking/partitions.py",
    ],
)
def test_scan_partitions(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
