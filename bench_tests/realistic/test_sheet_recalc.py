"""A spreadsheet's totals drift after rows are inserted, deleted and undone, and after saving and loading."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "sheet-recalc",
    family="realistic",
    series="hard",
    language="javascript",
    format="edits",
    files=[
        "src/grid.js",
        "src/parser.js",
        "src/printer.js",
        "src/recalculate.js",
        "src/references.js",
        "src/steps.js",
        "src/watchers.js",
    ],
)
def test_sheet_recalc(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
