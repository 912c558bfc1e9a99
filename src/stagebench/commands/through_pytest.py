"""Commands reach test bodies in one way: by running pytest on the suite."""

import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import pytest

from stagebench.configuration.suite import Suite, pytest_arguments
from stagebench.errors import Refusal
from stagebench.trials.jobs import Job


def workers_for(count: int) -> list[str]:
    cores = min(len(os.sched_getaffinity(0)), count, 8)
    return ["-n", str(cores)] if cores > 1 else []


class _Listener:
    def __init__(self, on_result: Callable[[dict[str, Any]], None]) -> None:
        self._on_result = on_result
        self._streams = sys.stdout, sys.stderr
        self.results: list[dict[str, Any]] = []
        self.errors: list[str] = []

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors.append(report.longreprtext)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed or report.skipped:
            self.errors.append(f"{report.nodeid}: {report.longreprtext}")
        elif report.when == "call":
            result = json.loads(str(dict(report.user_properties)["stagebench_job"]))
            if "refused" in result:
                self.errors.append(result["refused"])
                return
            self.results.append(result)
            with redirect_stdout(self._streams[0]), redirect_stderr(self._streams[1]):
                self._on_result(result)


def run_job(
    suite: Suite, job: Job, options: Sequence[str] = (), on_result: Callable[[dict[str, Any]], None] = lambda _: None
) -> list[dict[str, Any]]:
    """One result for each case."""
    listener, output, errors = _Listener(on_result), io.StringIO(), io.StringIO()
    arguments = [str(suite.bench_tests), *pytest_arguments(suite), "-q", "--capture=no", *options]
    with redirect_stdout(output), redirect_stderr(errors):
        status = pytest.main([*arguments, f"--stagebench-job={job.model_dump_json()}"], plugins=[listener])
    if listener.errors:
        raise Refusal("\n".join(dict.fromkeys(listener.errors)))
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise Refusal(errors.getvalue().strip().removeprefix("ERROR: ") or output.getvalue().strip()[-2000:])
    return listener.results
