"""A pytest entry point that makes sure a suite's conftest.py is loaded. Outside a suite it does nothing.

pytest looks for its first conftest.py beside the paths on the command line, before it knows our options. It takes
the value of `--models /elsewhere/models.toml` for such a path, misses the suite, and then rejects the option.
"""

import pytest

from stagebench.configuration.suite import enclosing_suite


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    known = early_config.known_args_namespace
    here = early_config.invocation_params.dir
    if suite := enclosing_suite(here) or enclosing_suite(here / (known.confcutdir or "")):
        known.file_or_dir.append(str(suite.root / "conftest.py"))
