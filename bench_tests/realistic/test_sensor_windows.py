"""Rolling sensor statistics go wrong once a ring buffer wraps, and at the old edge of a window."""

import pytest

from stagebench import cargo


@pytest.mark.official
@pytest.mark.case(
    "sensor-windows",
    family="realistic",
    series="small",
    language="rust",
    files=["src/ring.rs", "src/series.rs"],
)
def test_sensor_windows(delivery, judge):
    judge.accept(delivery)
    judge.build("compile", "cargo build --offline")
    judge.tests("visible_tests", cargo())
    judge.tests("hidden_tests", cargo(), hidden=True)
