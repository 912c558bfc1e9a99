"""Couriers are paid twice or not at all: unstable bank keys, a forgotten timeout and a changing account."""

import pytest

from stagebench import go_test


@pytest.mark.official
@pytest.mark.case(
    "courier-payouts",
    family="realistic",
    series="hard",
    language="go",
    files=["bank/retry.go", "ledger/ledger.go", "payout/runner.go", "payout/transfer.go"],
)
def test_courier_payouts(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "go build ./...")
    judge.tests("visible_tests", go_test())
    judge.tests("hidden_tests", go_test(), hidden=True)
