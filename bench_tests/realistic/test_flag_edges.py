"""A feature-flag cache is emptied needlessly, which hides three ways in which it goes stale."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "flag-edges",
    family="realistic",
    series="hard",
    language="python",
    format="edits",
    files=[
        "flags/cache.py",
        "flags/changes.py",
        "flags/evaluator.py",
        "flags/exposures.py",
        "flags/models.py",
        "flags/operators.py",
        "flags/replica.py",
        "flags/store.py",
    ],
)
def test_flag_edges(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
