"""Rounding in a software vendor's invoices, discounts, tax and credit notes."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "subscription-invoices",
    family="realistic",
    series="hard",
    language="ruby",
    files=[
        "lib/billing/rounding.rb",
        "lib/billing/allocation.rb",
        "lib/billing/discounts.rb",
        "lib/billing/tax.rb",
        "lib/billing/credit_issuer.rb",
    ],
)
def test_subscription_invoices(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", minitest())
    judge.tests("hidden_tests", minitest(), hidden=True)
