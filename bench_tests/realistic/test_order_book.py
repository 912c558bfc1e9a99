"""An exchange miscounts reserves, misses stops in a burst, refills a reduced iceberg and mixes up its feed's sides."""

import pytest

from stagebench import cargo


@pytest.mark.official
@pytest.mark.case(
    "order-book",
    family="realistic",
    series="hard",
    language="rust",
    format="edits",
    files=[
        "src/book.rs",
        "src/exchange.rs",
        "src/feed.rs",
        "src/level.rs",
        "src/matching.rs",
        "src/order.rs",
        "src/stops.rs",
    ],
)
def test_order_book(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline")
    judge.tests("visible_tests", cargo())
    judge.tests("hidden_tests", cargo(), hidden=True)
