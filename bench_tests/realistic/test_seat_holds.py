"""A waiting list misses freed seats, which hides that an exchange gives seats away and that time runs back."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "seat-holds",
    family="realistic",
    series="hard",
    language="typescript",
    environment="typescript",
    format="edits",
    files=[
        "src/checkout.ts",
        "src/finder.ts",
        "src/heap.ts",
        "src/holds.ts",
        "src/inventory.ts",
        "src/runs.ts",
        "src/timeline.ts",
        "src/waitlist.ts",
    ],
)
def test_seat_holds(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "tsc")
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
