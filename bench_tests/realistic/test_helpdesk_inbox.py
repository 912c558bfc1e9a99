"""A helpdesk's cursor paging skips and repeats tickets at ties, missing due dates and confidential rows."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "helpdesk-inbox",
    family="realistic",
    series="hard",
    language="javascript",
    files=["src/cursor.js", "src/pager.js", "src/query.js", "src/views.js"],
)
def test_helpdesk_inbox(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
