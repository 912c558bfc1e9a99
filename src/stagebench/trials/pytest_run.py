"""Commands reach test bodies in one way: by running pytest on the suite, with a PytestRequest among its plugins."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import Any, TextIO, TypeVar

import pytest

from stagebench.configuration.suite import Suite, pytest_arguments
from stagebench.errors import UserError
from stagebench.records.agent import AgentConfig
from stagebench.serving.allowance import Allowance
from stagebench.trials.jobs import Job, JobResult
from stagebench.trials.scheduler import Scheduler

T = TypeVar("T")


@dataclass(eq=False)
class PytestRequest:
    """What a command wants beyond pytest's own options."""

    job: Job | None = None
    agent: AgentConfig | None = None
    """In place of the entry's own."""
    allowance: Allowance = field(default_factory=Allowance)
    scheduler: Scheduler = field(default_factory=Scheduler)
    on_result: Callable[[Any], None] = lambda result: None
    """Given each Record or JobResult as it is made."""
    say: Callable[[str], None] | None = None
    """Given what the run has to say, in place of pytest's terminal."""
    summary: bool = True
    """Whether pytest's terminal ends with the results."""
    inherits_selection: bool = False
    """Whether -k and the like count when they come from PYTEST_ADDOPTS or addopts."""
    errors: list[str] = field(default_factory=list)
    interrupted: bool = False
    stopped: bool = False
    """The run ended early, for any reason."""

    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        """Nothing is written into the suite. These are blocked only now, so that their options are still known."""
        for name in ("cacheprovider", "stepwise"):
            early_config.pluginmanager.set_blocked(name)

    def pytest_collectreport(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        if report.failed and (self.job or isinstance(report, pytest.CollectReport)):
            self.errors.append(report.longreprtext)

    pytest_runtest_logreport = pytest_collectreport

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.stopped, self.interrupted = True, excinfo.type is KeyboardInterrupt


class HeldOutput(io.StringIO):
    """Takes what pytest and the test bodies print. A command's own messages go past it, to `behind`."""

    def __init__(self, behind: TextIO) -> None:
        super().__init__()
        self.behind = behind


def workers_for(count: int) -> list[str]:
    cores = min(len(os.sched_getaffinity(0)), count, 8)
    return ["-n", str(cores)] if cores > 1 else []


def run_pytest(suite: Suite, request: PytestRequest, arguments: Sequence[str]) -> int:
    """In this process, so that killing the command kills the run. A job takes nothing from PYTEST_ADDOPTS."""
    variables, own = {"PYTEST_ADDOPTS": ""} if request.job else {}, pytest_arguments(suite)
    if "$" in str(suite.root):  # pytest expands variables in --rootdir, but only once
        variables["STAGEBENCH_ROOTDIR"], own = str(suite.root), [*own, "--rootdir=$STAGEBENCH_ROOTDIR"]
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        return int(pytest.main([*own, *arguments], [request]))


def run_quietly(suite: Suite, request: PytestRequest, options: Sequence[str], paths: Sequence[str] = ()) -> None:
    """On these files, or on the whole suite. pytest's own output is shown only if it could not run."""
    output, errors = HeldOutput(sys.stdout), HeldOutput(sys.stderr)
    with redirect_stdout(output), redirect_stderr(errors):
        status = run_pytest(suite, request, [*(paths or [str(suite.bench_tests)]), "-q", "-s", *options])
    for name, module in list(sys.modules.items()):  # the next run must read cases that were edited meanwhile
        if str(vars(module).get("__file__") if hasattr(module, "__dict__") else "").startswith(f"{suite.bench_tests}/"):
            del sys.modules[name]
    if request.interrupted:
        raise KeyboardInterrupt
    if request.errors or status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        printed = errors.getvalue().strip().removeprefix("ERROR: ") or output.getvalue().strip()[-2000:]
        raise UserError("\n".join(dict.fromkeys(request.errors)) or printed)


def run_job(
    suite: Suite,
    job: Job,
    kind: type[T],
    options: Sequence[str] = (),
    on_result: Callable[[T], None] | None = None,
    paths: Sequence[str] = (),
) -> list[T]:
    """One result for each case that has one."""
    results: list[T] = []

    def take(result: JobResult) -> None:
        if result.error:
            request.errors.append(result.error)
        elif isinstance(result.value, kind):
            results.append(result.value)
            if on_result:
                on_result(result.value)

    errors = getattr(sys.stderr, "behind", sys.stderr)
    request = PytestRequest(job, on_result=take, say=lambda words: print(words, file=errors))
    run_quietly(suite, request, options, paths)
    return results
