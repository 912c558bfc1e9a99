"""Erasing ends its own undo run, which fills the history past its saved point and hides how runs lose marks."""

import pytest

from stagebench import cargo


@pytest.mark.official
@pytest.mark.case(
    "editor-undo",
    family="realistic",
    series="hard",
    language="rust",
    format="edits",
    files=[
        "src/buffer.rs",
        "src/change.rs",
        "src/document.rs",
        "src/history.rs",
        "src/keys.rs",
        "src/marks.rs",
        "src/selection.rs",
    ],
)
def test_editor_undo(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline")
    judge.tests("visible_tests", cargo())
    judge.tests("hidden_tests", cargo(), hidden=True)
