"""Coordinators race: unchecked reads, a lease from a try that lost, a stale sweep and tokens that come twice."""

import pytest

from stagebench import go_test


@pytest.mark.official
@pytest.mark.case(
    "build-leases",
    family="realistic",
    series="hard",
    language="go",
    format="edits",
    files=[
        "coord/builds.go",
        "coord/claim.go",
        "coord/graph.go",
        "coord/groups.go",
        "coord/lease.go",
        "coord/sweep.go",
        "job/job.go",
        "txn/txn.go",
    ],
)
def test_build_leases(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "go build ./...")
    judge.tests("visible_tests", go_test())
    judge.tests("hidden_tests", go_test(), hidden=True)
