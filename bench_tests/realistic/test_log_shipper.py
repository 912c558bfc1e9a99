"""A log shipper's saved position runs ahead of what was delivered, in four ways that show only after a restart."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "log-shipper",
    family="realistic",
    series="hard",
    language="typescript",
    environment="typescript",
    format="edits",
    files=[
        "src/batch.ts",
        "src/batcher.ts",
        "src/checkpoints.ts",
        "src/lines.ts",
        "src/multiline.ts",
        "src/progress.ts",
        "src/sender.ts",
        "src/shipper.ts",
        "src/tail.ts",
    ],
)
def test_log_shipper(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "tsc")
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
