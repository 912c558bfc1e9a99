"""A key-value store never frees deletions, which hides two faults in freeing them, and reloads tables out of order."""

import pytest

from stagebench import cargo


@pytest.mark.official
@pytest.mark.case(
    "kv-compaction",
    family="realistic",
    series="hard",
    language="rust",
    format="edits",
    files=[
        "src/log.rs",
        "src/manifest.rs",
        "src/merge.rs",
        "src/plan.rs",
        "src/recovery.rs",
        "src/retention.rs",
        "src/snapshot.rs",
        "src/store.rs",
    ],
)
def test_kv_compaction(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline")
    judge.tests("visible_tests", cargo())
    judge.tests("hidden_tests", cargo(), hidden=True)
