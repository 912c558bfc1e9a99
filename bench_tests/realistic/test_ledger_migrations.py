"""A ledger's SQLite upgrade drops child rows, misdirects foreign keys, truncates amounts and cannot be retried."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "ledger-migrations",
    family="realistic",
    series="hard",
    language="python",
    files=[
        "ledger/db.py",
        "ledger/migrations/contact_kinds.py",
        "ledger/migrations/minor_units.py",
        "ledger/rebuild.py",
        "ledger/runner.py",
    ],
)
def test_ledger_migrations(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
