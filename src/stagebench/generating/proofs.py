"""What the tests say about changed versions of a function."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from stagebench.cases.material import Tree
from stagebench.generating.targets import Target, selection
from stagebench.generating.variants import MOST_HANGS, TIME_FACTOR, run_variants
from stagebench.judging.project_tests import SuiteRun
from stagebench.judging.runners.protocol import Findings
from stagebench.languages.bodies import BLANKED, TRIVIAL, without_type_checks, without_unused_imports
from stagebench.languages.mutations import CONDITION, GUARD, KINDS, Mutation, mutations
from stagebench.mining.evidence import Tester
from stagebench.mining.git import NoCase

Edits = Sequence[tuple[Target, Mutation]]
_LEAST_SECONDS = 10
_ENOUGH_FAILURES = 3


def edited(tree: Tree, edits: Edits) -> dict[str, bytes]:
    """The files that the edits change."""
    files: dict[str, bytes] = {}
    for target, mutation in sorted(edits, key=lambda edit: -edit[1].start):
        files[target.path] = mutation.applied(files.get(target.path, tree[target.path]))
    return {path: without_unused_imports(path, source) for path, source in sorted(files.items())}


@dataclass(frozen=True)
class Result:
    """Of one run on a changed tree."""

    failed: frozenset[str]
    """Tests that pass with the reference, and ran and failed here."""
    stopped: bool
    """Whether the judge would stop it, for that or any other reason."""
    loaded: bool
    """It compiled, its tests were all run, and it met no limit."""
    hung: bool
    findings: Findings = field(repr=False)


class Prover:
    """Runs the tests that reach some functions. The reference passed them at HEAD, and must pass them again here."""

    def __init__(
        self, tester: Tester, tree: Tree, head: Findings, targets: Sequence[Target], coming: Iterable[Mutation] = ()
    ) -> None:
        """`coming` are changes to the first function that may be asked for, and are tried at once if that is cheap."""
        self._tester, self._tree, self._head = tester, tree, head
        self.tests = frozenset().union(*(target.tests for target in targets))
        self._hangs = 0
        self._tried: dict[tuple[tuple[str, bytes], ...], SuiteRun]
        self._only = selection(self.tests, head)
        path = targets[0].path
        shared = run_variants(tester, tree, self._only, targets[0], [change.applied(tree[path]) for change in coming])
        # Tests that rely on a thread which an import started, for one, fail in a fork.
        if shared and self._repeats(shared[0]):
            self._first, self._tried = shared[0], {((path, source),): run for source, run in shared[1].items()}
        else:
            self._first, self._tried = tester.run(tree, self._only), {}
        if not self._repeats(self._first):
            raise NoCase("its tests fail when run apart from the others, or do not repeat")
        self.expected = self._first.passed & set(head.having("passed"))
        if not all(target.tests & self.expected for target in targets):
            raise NoCase("its tests do not run apart from the others")

    def _repeats(self, run: SuiteRun) -> bool:
        new_failures = [test for test in run.findings.having("failed") if self._head.outcomes.get(test) != "failed"]
        return not run.findings.failure(new_failures, sorted(run.passed), run.passed)

    def run(self, edits: Edits) -> Result:
        if self._hangs >= MOST_HANGS:
            raise NoCase("changes to it keep making its tests hang")
        run = self._tried.get(tuple(edited(self._tree, edits).items())) or self._run_fresh(edits, self._only)
        self._hangs += run.stopped
        failed, lost = self.expected & set(run.findings.having("failed")), self.expected - run.passed
        # A panic ends a Go package's tests, so some may be missing from a run that did load.
        loaded = not run.stopped and (bool(failed) or not lost)
        return Result(frozenset(failed), bool(lost), loaded, run.stopped, run.findings)

    def unrun(self, findings: Findings) -> frozenset[str]:
        return self.tests & self.expected - findings.outcomes.keys()

    def seen_to_fail(self, edits: Edits, result: Result) -> frozenset[str]:
        """A panic ends the other tests of its run, which may or may not fail. So they get runs without it."""
        failed, left = result.failed, self.unrun(result.findings)
        while left and len(failed) < _ENOUGH_FAILURES:
            findings = self._run_fresh(edits, sorted(left)).findings
            if not (more := left & set(findings.having("failed"))):
                break
            failed, left = failed | more, left & self.unrun(findings)
        return failed

    def _run_fresh(self, edits: Edits, only: Sequence[str]) -> SuiteRun:
        seconds = max(_LEAST_SECONDS, TIME_FACTOR * self._first.shell.seconds_used)
        files = edited(self._tree, edits)
        if all(mutation.kind in (TRIVIAL, BLANKED) for _, mutation in edits):
            files = {path: without_type_checks(path, source) for path, source in files.items()}
        return self._tester.run({**self._tree, **files}, only, seconds)


def sampled_mutations(tree: Tree, target: Target, seed: int) -> list[Mutation]:
    """All of them, in a seeded order in which the kinds take turns, and no line comes twice before each has come."""
    source, chance = tree[target.path], random.Random(f"{seed} {target.key}")
    found = [m for m in mutations(source, target.definition) if target.span[0] - 200 <= m.start < target.span[1]]
    chance.shuffle(found)
    kinds = [
        GUARD,
        *chance.sample([kind for kind in KINDS if kind not in (GUARD, CONDITION)], len(KINDS) - 2),
        CONDITION,
    ]
    rows = zip_longest(*([mutation for mutation in found if mutation.kind == kind] for kind in kinds))
    seen: dict[int, int] = {}

    def repeats(mutation: Mutation) -> int:
        line = source.count(b"\n", 0, mutation.start)
        seen[line] = seen.get(line, -1) + 1
        return seen[line]

    return sorted((mutation for row in rows for mutation in row if mutation), key=repeats)


def covering(kills: Iterable[frozenset[str]], preference: Mapping[str, object]) -> list[str]:
    """A few tests, among those of `preference`, of which each set has at least one."""
    left, chosen = [tests for tests in (kill & preference.keys() for kill in kills) if tests], []
    while left:
        fewest = min(left, key=len)
        candidates = sorted(fewest, key=lambda test: (preference[test], test))
        chosen.append(best := max(candidates[:5], key=lambda test: sum(test in tests for tests in left)))
        left = [tests for tests in left if best not in tests]
    return chosen
