"""Runs pytest inside the sandbox: pytest_reporter.py TOKEN_FILE REPORT_FILE [ARGUMENT...]."""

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
        self.tests: list[tuple[str, str]] = []
        self.canaries: dict[str, bool] = {}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        for canary in CANARIES:
            items.append(pytest.Function.from_parent(session, name=f"judge_{canary.__name__}", callobj=canary))
            self.canaries[items[-1].nodeid] = False

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.tests.append((report.nodeid, "failed"))

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return ("", "", "") if report.nodeid in self.canaries else None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        if report.nodeid in self.canaries:
            self.canaries[report.nodeid] |= report.failed
            report.outcome, report.longrepr = "passed", None
        elif report.when == "call" or not report.passed:
            self.tests.append((report.nodeid, "skipped" if hasattr(report, "wasxfail") else report.outcome))
        return (yield)


def main(token_file: str, report_file: str, *arguments: str) -> int:
    token = Path(token_file).read_text()
    os.unlink(token_file)
    del sys.argv[1:]
    sys.path[:0] = [os.path.abspath(folder) for folder in (".", "src") if os.path.isdir(folder)]
    reporter = Reporter()
    options = ["-q", "--tb=short", "--no-header", "-p", "no:cacheprovider", "--rootdir=.", "--maxfail=0"]
    status = pytest.main([*options, "--continue-on-collection-errors", *arguments], plugins=[reporter])
    can_fail = all(reporter.canaries.values()) if status == pytest.ExitCode.OK else None
    Path(report_file).write_text(json.dumps({"token": token, "tests": reporter.tests, "can_fail": can_fail}))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
