"""A deployment tool orders pre-releases as text and admits those of versions that no bound names."""

import pytest

from stagebench import cargo


@pytest.mark.official
@pytest.mark.case(
    "version-ranges",
    family="realistic",
    series="small",
    language="rust",
    files=["src/version.rs", "src/range.rs"],
)
def test_version_ranges(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline")
    judge.tests("visible_tests", cargo())
    judge.tests("hidden_tests", cargo(), hidden=True)
