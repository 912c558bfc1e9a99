"""Runs pytest inside the sandbox: pytest_reporter.py TOKEN_FILE REPORT_FILE [ARGUMENT...]."""

from __future__ import annotations

import json
import os
import sys
import unittest
from collections.abc import Callable, Generator
from pathlib import Path

import pytest


def plain_assert() -> None:
    assert len("a") == 2


def unittest_assert() -> None:
    unittest.TestCase().assertEqual(1, 2)  # noqa: PT009


def raises_nothing() -> None:
    with pytest.raises(KeyError):
        pass


# They run last, and must fail. If one does not, delivered code has disarmed the runner.
CANARIES: tuple[Callable[[], None], ...] = (plain_assert, unittest_assert, raises_nothing)


class Reporter:
    def __init__(self) -> None:
        self.tests: list[tuple[str, ...]] = []
        self.errors: dict[str, tuple[str, str]] = {}
        self.canaries: dict[str, bool | None] = {}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        for canary in CANARIES:
            items.append(pytest.Function.from_parent(session, name=f"judge_{canary.__name__}", callobj=canary))
            self.canaries[items[-1].nodeid] = None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.tests.append((report.nodeid, "failed"))

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("", "", "") if report.nodeid in self.canaries else None

    def pytest_exception_interact(
        self, call: pytest.CallInfo[None], report: pytest.TestReport | pytest.CollectReport
    ) -> None:
        if call.excinfo:
            error = call.excinfo.value.__cause__ if isinstance(report, pytest.CollectReport) else None
            error = error or call.excinfo.value
            self.errors[report.nodeid] = type(error).__name__, str(error)[:300]

    @pytest.hookimpl(hookwrapper=True)  # the older form, for suites that bring an older pytest
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, object, None]:
        if report.nodeid in self.canaries:
            if report.when == "call":
                self.canaries[report.nodeid] = report.failed
            report.outcome, report.longrepr = "passed", None
        elif report.when == "call" or not report.passed:
            self.tests.append((report.nodeid, "skipped" if hasattr(report, "wasxfail") else report.outcome))
        yield


def main(token_file: str, report_file: str, *arguments: str) -> int:
    token = Path(token_file).read_text()
    os.unlink(token_file)
    del sys.argv[1:]
    sys.path[:0] = [os.path.abspath(folder) for folder in (".", "src") if os.path.isdir(folder)]
    reporter = Reporter()
    options = ["-q", "--tb=short", "--no-header", "-p", "no:cacheprovider", "--rootdir=.", "--maxfail=0"]
    status = pytest.main([*options, "--continue-on-collection-errors", *arguments], plugins=[reporter])
    can_fail = False not in reporter.canaries.values()
    tests = [(*test, *reporter.errors.get(test[0], ())) for test in reporter.tests]
    Path(report_file).write_text(json.dumps({"token": token, "tests": tests, "can_fail": can_fail}))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
