"""An energy exchange replays messages out of sequence, and two reversals of its bid queue hide each other."""

import pytest

from stagebench import cargo


@pytest.mark.official
@pytest.mark.case(
    "energy-auction",
    family="realistic",
    series="hard",
    language="rust",
    files=["src/allocation.rs", "src/book.rs", "src/journal.rs", "src/priority.rs", "src/time.rs"],
)
def test_energy_auction(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline")
    judge.tests("visible_tests", cargo())
    judge.tests("hidden_tests", cargo(), hidden=True)
