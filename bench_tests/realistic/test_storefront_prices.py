"""A shop's tagged price cache misses changes that reach it through categories, kits and schedules."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "storefront-prices",
    family="realistic",
    series="hard",
    language="javascript",
    files=["src/cache.js", "src/invalidation.js", "src/pages.js", "src/pricing.js", "src/schedule.js"],
)
def test_storefront_prices(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
