"""Wrong access to documents: shallow group nesting, a misplaced restriction boundary and a stale cache."""

import pytest

from stagebench import go_test


@pytest.mark.official
@pytest.mark.case(
    "document-sharing",
    family="realistic",
    series="hard",
    language="go",
    files=["access/cache.go", "access/resolver.go", "directory/groups.go", "library/manage.go"],
)
def test_document_sharing(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "go build ./...")
    judge.tests("visible_tests", go_test())
    judge.tests("hidden_tests", go_test(), hidden=True)
