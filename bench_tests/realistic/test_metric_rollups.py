"""Graphs change with the zoom: lost restarts, patched buckets, tiers trimmed mid-bucket and a bad seam."""

import pytest

from stagebench import go_test


@pytest.mark.official
@pytest.mark.case(
    "metric-rollups",
    family="realistic",
    series="hard",
    language="go",
    format="edits",
    files=[
        "query/evaluate.go",
        "query/function.go",
        "series/expire.go",
        "series/read.go",
        "series/rollup.go",
        "series/series.go",
        "series/write.go",
        "summary/merge.go",
        "summary/summary.go",
        "tsdb/maintain.go",
    ],
)
def test_metric_rollups(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "go build ./...")
    judge.tests("visible_tests", go_test())
    judge.tests("hidden_tests", go_test(), hidden=True)
