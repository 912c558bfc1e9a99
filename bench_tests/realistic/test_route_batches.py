"""Van loads share memory with the order list and are cut at the wrong boundaries."""

import pytest

from stagebench import go_test


@pytest.mark.official
@pytest.mark.case(
    "route-batches",
    family="realistic",
    series="small",
    language="go",
    files=["plan.go", "split.go"],
)
def test_route_batches(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "go build ./...")
    judge.tests("visible_tests", go_test())
    judge.tests("hidden_tests", go_test(), hidden=True)
