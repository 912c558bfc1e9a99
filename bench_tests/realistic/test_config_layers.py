"""A service's settings, merged from defaults, a TOML file, the environment and overrides."""

import pytest

from stagebench import pytest_suite


@pytest.mark.official
@pytest.mark.case(
    "config-layers",
    family="realistic",
    series="small",
    language="python",
    files=["settings/env.py", "settings/merge.py"],
)
def test_config_layers(delivery, judge):
    judge.accept(delivery)
    judge.tests("visible_tests", pytest_suite())
    judge.tests("hidden_tests", pytest_suite(), hidden=True)
