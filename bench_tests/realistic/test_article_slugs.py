"""A publishing site's unique, length-limited article slugs."""

import pytest

from stagebench import minitest


@pytest.mark.official
@pytest.mark.case(
    "article-slugs",
    family="realistic",
    series="small",
    language="ruby",
    files=["lib/press/slug.rb", "lib/press/registry.rb"],
)
def test_article_slugs(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", minitest())
    judge.tests("hidden_tests", minitest(), hidden=True)
