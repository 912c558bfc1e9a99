"""An incremental site builder publishes stale pages, or none, after drafts, failed builds and theme overrides."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "site-builds",
    family="realistic",
    series="hard",
    language="javascript",
    format="edits",
    files=[
        "src/fingerprint.js",
        "src/graph.js",
        "src/pages.js",
        "src/publisher.js",
        "src/render.js",
        "src/routes.js",
        "src/sources.js",
    ],
)
def test_site_builds(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
