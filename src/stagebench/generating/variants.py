"""Starting pytest often takes longer than a function's tests do, so all the changes to one function share a start."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from stagebench.cases.material import Tree
from stagebench.causes import Cause
from stagebench.generating.targets import Target
from stagebench.judging.project_tests import SuiteRun
from stagebench.judging.runners.interpreted import Interpreted
from stagebench.judging.runners.protocol import PRIVATE, Findings
from stagebench.judging.stage import Shell
from stagebench.mining.evidence import Tester

MOST_HANGS = 2
TIME_FACTOR = 6
_LEAST_SECONDS_FOR_A_TEST = 5


@dataclass(frozen=True)
class _VariantsRunner(Interpreted):
    plan: bytes = b""
    runs: dict[int, SuiteRun] = field(default_factory=dict)

    def lay(self, files: Tree, token: str) -> Tree:
        return {**super().lay(files, token), f"{PRIVATE}/variants.json": self.plan}

    def run(self, shell: Shell, files: Tree, hidden: list[str], token: str) -> Findings:
        findings = super().run(shell, files, hidden, token)
        if results := json.loads(shell.workspace.read(f"{PRIVATE}/variants-results.json") or "null"):
            shell.seconds_used = results["seconds"]
            for number, status in results["statuses"].items():
                if status is None:
                    run = SuiteRun(Findings(None, fault=(Cause.TIMEOUT, "its tests hung")), shell, stopped=True)
                else:
                    run = SuiteRun(self.read_report(shell, f"{PRIVATE}/report-{number}.json", token, status), shell)
                self.runs[int(number)] = run
        return findings


def run_variants(
    tester: Tester, tree: Tree, only: Sequence[str], target: Target, sources: Sequence[bytes]
) -> tuple[SuiteRun, dict[bytes, SuiteRun]] | None:
    """The run of the tree as it is, and of those versions of the function's file that could share its start.

    None if none could: a function that is called on import has left its mark, and so would a run on a service's data.
    """
    runner = tester.runner
    if not (
        isinstance(runner, Interpreted) and runner.reporter == "pytest_reporter.py" and target.path.endswith(".py")
    ):
        return None
    if target.shared or tester.sandbox.extras.services or not sources:
        return None
    sources = list(dict.fromkeys(sources))
    plan = {
        "path": target.path,
        "name": target.bare_name,
        "line": tree[target.path].count(b"\n", 0, target.definition.node.start_byte) + 1,
        "sources": [source.decode() for source in sources],
        "least_seconds": _LEAST_SECONDS_FOR_A_TEST,
        "factor": TIME_FACTOR,
        "most_hangs": MOST_HANGS,
    }
    helpers = (*runner.helpers, runner.reporter)
    forking = _VariantsRunner(
        runner.folder, runner.interpreter, "pytest_variants.py", runner.arguments, helpers, json.dumps(plan).encode()
    )
    reference = replace(tester, runner=forking).run(tree, only)
    return reference, {sources[number]: run for number, run in forking.runs.items()}
