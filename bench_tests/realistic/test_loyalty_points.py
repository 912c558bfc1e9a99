"""Refunds in a points scheme revive lapsed points, refill the wrong lots, waive twice and rewrite past tiers."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "loyalty-points",
    family="realistic",
    series="hard",
    language="ruby",
    format="edits",
    files=[
        "lib/loyalty/lot.rb",
        "lib/loyalty/expiry.rb",
        "lib/loyalty/wallet.rb",
        "lib/loyalty/order.rb",
        "lib/loyalty/tiers.rb",
        "lib/loyalty/earning.rb",
        "lib/loyalty/reclaim.rb",
        "lib/loyalty/refunds.rb",
    ],
)
def test_loyalty_points(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", minitest())
    judge.tests("hidden_tests", minitest(), hidden=True)
