"""Runs pytest inside the sandbox: pytest_reporter.py TOKEN_FILE REPORT_FILE [ARGUMENT...]."""

from __future__ import annotations

import gc
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stagebench.judging.runners.reporters.judged_run import STANDARD_LIBRARY, JudgedRun, source_folders, use_folders
else:
    from judged_run import STANDARD_LIBRARY, JudgedRun, source_folders, use_folders

_OPTIONS = ["-q", "--tb=short", "--no-header", "--rootdir=.", "--continue-on-collection-errors"]


def import_pytest(folders: list[str]) -> None:
    """With the tree's own copy of any package that pytest needs, such as pluggy, but with Python's own library."""
    usual = sys.path[:]
    installed = None if PathFinder.find_spec("_pytest", folders) else importlib.util.find_spec("pytest")
    sys.path[:0] = [*STANDARD_LIBRARY, *folders]
    if installed and installed.loader:  # a stray pytest.py in the tree is no copy of pytest
        sys.modules["pytest"] = importlib.util.module_from_spec(installed)
        installed.loader.exec_module(sys.modules["pytest"])
    importlib.import_module("pytest")
    sys.path[:] = usual


def main(
    token_file: str, report_file: str, *arguments: str, more_plugins: Callable[[JudgedRun], list[Any]] = lambda run: []
) -> int:
    run = JudgedRun(token_file, report_file)
    del sys.argv[1:]
    with run.reporting():
        gc.disable()  # what pytest imports lives to the end, so looking for garbage in it is wasted
        import_pytest(source_folders())
        import pytest

        if TYPE_CHECKING:
            from stagebench.judging.runners.reporters import pytest_outcomes, pytest_selection, pytest_settings
        else:
            import pytest_outcomes
            import pytest_selection
            import pytest_settings
        gc.freeze()
        gc.enable()
        use_folders(source_folders())
        outcomes = pytest_outcomes.OutcomePlugin(run)
        plugins = [pytest_settings.SettingsPlugin(run, arguments), pytest_selection.SelectionPlugin(run), outcomes]
        status = pytest.main([*_OPTIONS, *arguments], plugins=[*plugins, *more_plugins(run)])
        outcomes.hand_over()
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
