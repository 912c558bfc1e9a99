"""A webhook queue retries at the wrong times and sends twice when its runs overlap."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "retry-queue",
    family="realistic",
    series="small",
    language="javascript",
    files=["src/backoff.js", "src/queue.js"],
)
def test_retry_queue(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
