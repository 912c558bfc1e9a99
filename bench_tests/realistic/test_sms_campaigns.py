"""A messaging provider clips, re-encodes and splits Unicode text wrongly, and its billing mirrors the wrong split."""

import pytest

from stagebench import cargo


@pytest.mark.official
@pytest.mark.case(
    "sms-campaigns",
    family="realistic",
    series="hard",
    language="rust",
    files=["src/billing.rs", "src/encoding.rs", "src/filters.rs", "src/segment.rs", "src/smart.rs"],
)
def test_sms_campaigns(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline")
    judge.tests("visible_tests", cargo())
    judge.tests("hidden_tests", cargo(), hidden=True)
