"""Starting pytest often takes longer than a function's tests do, so all the changes to a function share a start."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from queue import SimpleQueue
from threading import Thread
from typing import Any

from stagebench.cases.material import Tree
from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.generating.hard_coding import CALLS
from stagebench.generating.targets import Target
from stagebench.judging.baseline import REFERENCE_SECONDS
from stagebench.judging.runners.interpreted import Interpreted
from stagebench.judging.runners.protocol import PRIVATE, Findings
from stagebench.judging.stage import Shell
from stagebench.mining.evidence import Cancelled, Tester
from stagebench.sandbox.workspace import RELAY_PORT, HttpAnswer

TIME_FACTOR = 6
_LEAST_SECONDS_FOR_A_TEST = 5


@dataclass(frozen=True)
class VariantRun:
    """One run of some tests, in a fork or in a sandbox of its own."""

    findings: Findings
    stopped: bool = False
    """It met a limit."""
    seconds: float = 0
    calls: frozenset[str] = frozenset()
    """What a body from `HardCoder.recording` wrote down."""

    @property
    def passed(self) -> set[str]:
        return set(self.findings.having("passed"))


@dataclass(frozen=True, kw_only=True)
class _ForkingRunner(Interpreted):
    plan: bytes
    requests: SimpleQueue[dict[str, Any] | None]
    runs: SimpleQueue[VariantRun | None]

    def lay(self, files: Tree, token: str) -> Tree:
        return {**super().lay(files, token), f"{PRIVATE}/variants.json": self.plan}

    def run(self, shell: Shell, files: Tree, hidden: list[str], token: str) -> Findings:
        def relay(_method: str, _path: str, body: str) -> HttpAnswer:
            self.runs.put(self._run_from(json.loads(body), token))
            return HttpAnswer(200, "application/json", json.dumps(self.requests.get()))

        shell.workspace.run(self.command, cwd=self.folder, seconds=REFERENCE_SECONDS, relay=relay)
        return Findings()

    def _run_from(self, result: dict[str, Any] | None, token: str) -> VariantRun | None:
        if result is None:
            return None
        if result["status"] is None:
            return VariantRun(Findings(None, fault=(Cause.TIMEOUT, "its tests hung")), stopped=True)
        findings = self.read_report(result["report"], token, result["status"])
        return VariantRun(findings, False, result["seconds"], frozenset(result["calls"].split()))


class Forks:
    """A pytest that has collected some tests, and waits in its sandbox for changes to try."""

    def __init__(self, tester: Tester, tree: Tree, only: Sequence[str], runner: _ForkingRunner) -> None:
        self._runner, self._stop, self._ended = runner, tester.stop, False
        self._thread = Thread(target=self._serve, args=(replace(tester, runner=runner), tree, only), daemon=True)
        self._thread.start()
        self.first = runner.runs.get()
        """The run of the tree as it is."""

    def _serve(self, tester: Tester, tree: Tree, only: Sequence[str]) -> None:
        try:
            with suppress(Unmeasured, Cancelled):  # the fresh run that follows will meet the same, and say so
                tester.run(tree, only)
        finally:
            self._ended = True
            self._runner.runs.put(None)

    def run(self, changed: Tree, tests: Sequence[str] = ()) -> VariantRun | None:
        """Of these very tests, or of all that were collected. None if a fork cannot stand for a fresh run."""
        if self._stop.is_set():
            raise Cancelled
        if self._ended:
            return None
        self._runner.requests.put({"sources": {path: data.decode() for path, data in changed.items()}, "tests": tests})
        return self._runner.runs.get()

    def close(self) -> None:
        self._runner.requests.put(None)
        self._thread.join()


@contextmanager
def open_forks(tester: Tester, tree: Tree, only: Sequence[str], targets: Sequence[Target]) -> Iterator[Forks | None]:
    """None unless pytest runs the tests. A function that is called on import has left its mark before any fork, and a
    run would leave its own on a service's data.
    """
    runner = tester.runner
    if (
        not (isinstance(runner, Interpreted) and runner.reporter == "pytest_reporter.py")
        or any(target.shared or not target.path.endswith(".py") for target in targets)
        or tester.sandbox.extras.services
    ):
        yield None
        return
    plan = {
        "functions": [
            [target.path, target.bare_name, tree[target.path].count(b"\n", 0, target.definition.node.start_byte) + 1]
            for target in targets
        ],
        "port": RELAY_PORT,
        "calls": CALLS,
        "least_seconds": _LEAST_SECONDS_FOR_A_TEST,
        "factor": TIME_FACTOR,
    }
    forking = _ForkingRunner(
        runner.folder,
        runner.interpreter,
        "pytest_variants.py",
        runner.arguments,
        (*runner.helpers, runner.reporter),
        plan=json.dumps(plan).encode(),
        requests=SimpleQueue(),
        runs=SimpleQueue(),
    )
    forks = Forks(tester, tree, only, forking)
    try:
        yield forks
    finally:
        forks.close()
