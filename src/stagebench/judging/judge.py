"""The `judge` that a test body gets."""

import secrets
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

from stagebench.cases.case import Case
from stagebench.cases.material import Tree, encode_tree, under
from stagebench.causes import Cause
from stagebench.counts import counted
from stagebench.errors import ToolError
from stagebench.judging.baseline import REFERENCE_SECONDS, Baseline, StageBaseline
from stagebench.judging.project_tests import ProjectTests, changes_only
from stagebench.judging.runners.protocol import Findings, Runner
from stagebench.judging.snapshot import WorkspaceSnapshot
from stagebench.judging.stage import Shell, StageFailed, shorten
from stagebench.records.delivery import Delivery
from stagebench.records.result import PASS_MARK, Judgement, Stage
from stagebench.sandbox.machine import SandboxMachine
from stagebench.sandbox.protocol import Sandbox
from stagebench.sandbox.workspace import Workspace, WorkspaceError, open_workspace

DELIVERY, ASSERT = "delivery", "assert"
_DETAIL_CHARACTERS = 3000

Log = Callable[[str, str], None]


class Judge:
    """Runs stages in order, and ends the body at the first that fails.

    With no baseline it is judging the reference, and learns one.
    """

    def __init__(self, case: Case, baseline: Baseline | None, sandbox: Sandbox, log: Log) -> None:
        self._case = case
        self._baseline = baseline
        self._sandbox, self._stack = sandbox, ExitStack()
        self._log = log
        self._workspace: Workspace | None = None
        self._shell: Shell | None = None
        self._files: dict[str, bytes] = dict(case.start)
        self._delivery = Delivery()
        self.points: float | None = None
        self.wavered: list[str] = []
        self.stages: list[Stage] = []
        self.failure: Judgement | None = None
        self.learned: dict[str, StageBaseline] = {}
        self.project_stages: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def accept(self, delivery: Delivery) -> None:
        """The `delivery` stage: the reply kept the contract."""
        with self._stage(DELIVERY):
            if delivery.contract != "ok":
                raise StageFailed(Cause(delivery.contract), delivery.detail)
            self._delivery = delivery
            kept = {path: content for path, content in self._files.items() if path not in delivery.removed}
            self._files = {
                **kept,
                **encode_tree(delivery.files if self._case.marker.steps == 1 else {}),
                **delivery.state,
            }

    def check(self, stage: str, passed: object, detail: str = "the check did not hold") -> None:
        """A stage that the body decides itself, from the delivery's text."""
        with self._stage(stage):
            if not passed:
                raise StageFailed(Cause.CHECK_FAILED, detail)

    def score(self, stage: str) -> None:
        """An episode's marks, for its submission and for its final state in a fresh sandbox. 80 points pass."""
        with self._stage(stage):
            episode, shell = self._case.episode(), self._start_shell(stage)
            episode.machine = SandboxMachine(shell.workspace)
            try:
                marks = list(episode.marks(dict(self._delivery.submission or {})))
            except ToolError as error:
                marks = [(-100, True, f"the final state cannot be read: {error}")]
            self.points = round(min(max(sum(points for points, applies, _ in marks if applies), 0), 100), 1)
            for points, applies, words in marks:
                if applies or points > 0:
                    shell.note(f"{points if applies else 0:+g}{f' of {points:g}' if points > 0 else ''}: {words}")
            if self.points < PASS_MARK:
                raise StageFailed(Cause.WRONG_RESULT, f"it scored {self.points:g}, and {PASS_MARK} passes")

    def checklists(self, stage: str, *steps: Mapping[str, str]) -> None:
        """For each step of a chain, named shell commands that answer yes or no about the files as they were then.

        All are run, each on a fresh copy with the hidden files. The score is the share of yeses; a pass needs all.
        """
        with self._stage(stage):
            shell, answers = self._start_shell(stage), {}
            for number, checks in enumerate(steps, start=1):
                prefix = f"{number}/" if len(steps) > 1 else ""
                done = {p.removeprefix(prefix): t for p, t in self._delivery.files.items() if p.startswith(prefix)}
                for name, command in checks.items():
                    answers[f"step {number}: {name}"] = self._check_copy(shell, encode_tree(done), command)
                    shell.note(f"{'yes' if answers[f'step {number}: {name}'] else 'NO '}  step {number}: {name}")
            self.points = round(100 * sum(answers.values()) / len(answers), 1)
            if missed := [name for name, yes in answers.items() if not yes]:
                raise StageFailed(
                    shell.limit_met or Cause.CHECKS_FAILED,
                    f"{len(missed)} of {counted(len(answers), 'check')} said no",
                    tests=missed,
                )
            self.learned[stage] = StageBaseline(seconds=shell.seconds_used)

    def _check_copy(self, shell: Shell, delivered: Tree, command: str) -> bool:
        workspace = shell.workspace
        WorkspaceSnapshot(workspace).empty()
        workspace.write({**self._case.start, **delivered, **self._case.hidden})
        snapshot = WorkspaceSnapshot(workspace)
        succeeded = shell.attempt(command)
        if touched := snapshot.disturbed(list(self._case.hidden)):
            raise StageFailed(
                Cause.TAMPERING, f"it changed protected files or configuration: {', '.join(touched):.300}"
            )
        return succeeded

    def run(self, stage: str, command: str, *, cwd: str = ".") -> None:
        """A shell command must succeed. What it builds stays."""
        self._command(stage, command, cwd, Cause.COMMAND_FAILED)

    def build(self, stage: str, command: str, *, cwd: str = ".") -> None:
        """As `run`, for a compiler. Its failure is `build_failed`, so a mutant that it refuses is not counted."""
        self._command(stage, command, cwd, Cause.BUILD_FAILED)

    def _command(self, stage: str, command: str, cwd: str, cause: Cause) -> None:
        with self._stage(stage):
            shell = self._start_shell(stage)
            snapshot = WorkspaceSnapshot(shell.workspace)
            outcome = shell.run(["sh", "-c", command], cwd)
            disturbed = snapshot.disturbed(
                [path for path in self._files if path not in {*self._case.files, *self._delivery.files}]
            )
            self._refuse_tampering(stage, disturbed)
            if not outcome.succeeded:
                raise StageFailed(cause, f"{command} ended with status {outcome.status}")
            self.learned[stage] = StageBaseline(seconds=shell.seconds_used, disturbed=disturbed)

    def tests(self, stage: str, runner: Runner, *, hidden: bool = False, ignore: Sequence[str] = ()) -> None:
        """Every test that the reference passes must be reported as passed. The stage leaves nothing behind.

        `ignore` names tests that count for nothing, such as those that a real repository had failing already.
        A parametrized test's bare name stands for all its parameters.
        """
        with self._stage(stage):
            shell, token = self._start_shell(stage), secrets.token_hex(12)
            secret = under(runner.folder, self._case.hidden) if hidden else {}
            laid = {**secret, **runner.lay({**self._files, **secret}, token)}
            before = WorkspaceSnapshot(shell.workspace)
            try:
                shell.workspace.write(laid)
            except WorkspaceError as error:
                raise StageFailed(Cause.TAMPERING, f"it left no place for the tests: {error.detail}") from None
            snapshot = WorkspaceSnapshot(shell.workspace)
            findings = runner.run(shell, {**self._files, **secret}, list(secret), token)
            disturbed = snapshot.disturbed()
            self._refuse_tampering(stage, disturbed)
            passed = self._require_passes(stage, findings, set(ignore))
            self._restore(shell.workspace, before, [*laid, *disturbed])
            self.learned[stage] = StageBaseline(seconds=shell.seconds_used, tests=passed, disturbed=disturbed)

    def project_tests(
        self,
        stage: str,
        runner: Runner,
        *,
        about: Sequence[str] = (),
        only: Sequence[str] = (),
        within: Sequence[str] | None = None,
        ignore: Collection[str] = (),
        count: Sequence[str] | None = None,
        before: str | None = None,
    ) -> None:
        """As `tests` with the hidden files, for a real project's suite. docs/cases.md describes each argument."""
        self.project_stages.add(stage)
        with self._stage(stage):
            counted = None if count is None else set(count)
            tests = ProjectTests(
                self._case, self._sandbox, self._files, runner.only(only), about, set(ignore), counted, before
            )
            try:
                if self._baseline is None:
                    self.learned[stage] = tests.learn()
                else:
                    tests.require(tests.runner, self._baseline.stages[stage])
                    if only and within is not None and not changes_only(within, self._files, tests.reference):
                        tests.require_whole_suite()
            finally:
                self.wavered += tests.wavered
                if tests.shells:
                    self._shell = tests.shells[-1]
                    self._shell.log = "".join(shell.log for shell in tests.shells)

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        except StageFailed as failed:
            self.end_stage(name, started, failed)
            raise
        self.end_stage(name, started, None)

    def end_stage(self, name: str, started: float, failed: StageFailed | None) -> None:
        log, words = (self._shell.log, self._shell.words) if self._shell else ("", "")
        self._shell = None
        self.stages.append(Stage(name=name, passed=not failed, seconds=round(time.monotonic() - started, 3)))
        self.learned.setdefault(name, StageBaseline())
        if log or failed:
            self._log(name, log + (f"{failed.summary}\n" if failed else ""))
        if failed and self.failure is None:
            self.failure = Judgement(
                verdict="failed",
                stages=self.stages,
                failed_stage=name,
                failure_class=failed.cause.blame,
                cause=failed.cause,
                detail=f"{failed.summary}\n{shorten(words, _DETAIL_CHARACTERS)}".strip(),
                failed_tests=failed.tests[:50],
                score=self.points,
                wavered=self.wavered[:50],
            )

    def _start_shell(self, stage: str) -> Shell:
        if self._workspace is None:
            self._workspace = self._stack.enter_context(open_workspace(self._sandbox, self._case.marker.limits))
            self._workspace.write(self._files)
        floor = self._case.marker.limits.seconds
        seconds = self._baseline.time_limit(stage, floor) if self._baseline else max(floor, REFERENCE_SECONDS)
        self._shell = Shell(self._workspace, seconds)
        return self._shell

    def _refuse_tampering(self, stage: str, disturbed: list[str]) -> None:
        if self._baseline and (paths := sorted(set(disturbed) - set(self._baseline.stages[stage].disturbed))):
            raise StageFailed(Cause.TAMPERING, f"it changed protected files or configuration: {', '.join(paths):.300}")

    def _require_passes(self, stage: str, findings: Findings, ignored: set[str]) -> list[str]:
        passed, failed = (
            [test for test in findings.having(way) if not {test, test.partition("[")[0]} & ignored]
            for way in ("passed", "failed")
        )
        expected = self._baseline.stages[stage].tests if self._baseline else passed
        if failure := findings.failure(failed, expected, set(passed)):
            raise failure
        return passed

    def _restore(self, workspace: Workspace, before: WorkspaceSnapshot, paths: list[str]) -> None:
        before.disturbed()
        before.remove_created()
        originals: Tree = {path: self._files[path] for path in paths if path in self._files}
        if originals:
            workspace.write(originals)
