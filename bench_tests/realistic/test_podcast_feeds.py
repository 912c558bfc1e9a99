"""A podcast library loses episodes after interrupted refreshes of paged feeds, and after oddly dated items."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "podcast-feeds",
    family="realistic",
    series="hard",
    language="javascript",
    format="edits",
    files=[
        "src/dates.js",
        "src/fetcher.js",
        "src/library.js",
        "src/refresh.js",
        "src/rss.js",
        "src/show.js",
        "src/withdrawals.js",
    ],
)
def test_podcast_feeds(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
