"""Token buckets lose part-earned tokens and give the wrong Retry-After."""

import pytest

from stagebench import go_test


@pytest.mark.official
@pytest.mark.case(
    "quota-buckets",
    family="realistic",
    series="small",
    language="go",
    files=["bucket.go", "limiter.go"],
)
def test_quota_buckets(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "go build ./...")
    judge.tests("visible_tests", go_test())
    judge.tests("hidden_tests", go_test(), hidden=True)
