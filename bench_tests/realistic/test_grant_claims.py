"""A grant office's overhead goes wrong when costs are late, credited or moved, most of all for subawards."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "grant-claims",
    family="realistic",
    series="hard",
    language="python",
    format="edits",
    files=[
        "grants/budgets.py",
        "grants/claims.py",
        "grants/documents.py",
        "grants/ledger.py",
        "grants/money.py",
        "grants/office.py",
        "grants/overhead.py",
        "grants/periods.py",
        "grants/statements.py",
    ],
)
def test_grant_claims(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
