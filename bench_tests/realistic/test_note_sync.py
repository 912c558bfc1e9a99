"""An offline notes app loses text and revives deleted notes when uploads, downloads and lost replies interleave."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "note-sync",
    family="realistic",
    series="hard",
    language="javascript",
    format="edits",
    files=[
        "src/client.js",
        "src/download.js",
        "src/lane.js",
        "src/notebook.js",
        "src/outbox.js",
        "src/replica.js",
        "src/upload.js",
    ],
)
def test_note_sync(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
