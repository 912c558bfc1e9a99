"""A contact import misreads quoted CSV fields and duplicates addresses."""

import pytest

from stagebench import node_test


@pytest.mark.official
@pytest.mark.case(
    "csv-contacts",
    family="realistic",
    series="small",
    language="javascript",
    files=["src/csv.js", "src/import.js"],
)
def test_csv_contacts(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", node_test())
    judge.tests("hidden_tests", node_test(), hidden=True)
