"""Cancelled orders make an asyncio laboratory lose positions, overfill analysers and drop other patients' work."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "lab-analysers",
    family="realistic",
    series="hard",
    language="python",
    format="edits",
    files=[
        "bench/calibration.py",
        "bench/dispatch.py",
        "bench/lab.py",
        "bench/orders.py",
        "bench/positions.py",
        "bench/runner.py",
        "bench/stations.py",
        "bench/tasks.py",
    ],
)
def test_lab_analysers(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
