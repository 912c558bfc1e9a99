"""What the tests say about changed versions of a function."""

import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest

from stagebench.cases.material import Tree
from stagebench.generating.hard_coding import HARD_CODED, MOST_CALLS, HardCoder, RecordingRunner
from stagebench.generating.isolation import isolating
from stagebench.generating.targets import Target, selection
from stagebench.generating.variants import TIME_FACTOR, Forks, VariantRun, open_forks
from stagebench.judging.baseline import REFERENCE_SECONDS
from stagebench.judging.runners.protocol import Findings
from stagebench.languages.bodies import BLANKED, REMOVED, TRIVIAL, without_type_checks, without_unused_imports
from stagebench.languages.mutations import CONDITION, GUARD, KINDS, Mutation, mutations
from stagebench.mining.evidence import Tester
from stagebench.mining.git import NoCase

Edits = Sequence[tuple[Target, Mutation]]
_LEAST_SECONDS = 10
_MOST_HANGS = 2
_ENOUGH_FAILURES = 3
_MANY_BYSTANDERS = 50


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
        self, tester: Tester, tree: Tree, head: Findings, targets: Sequence[Target], forks: Forks | None = None
    ) -> None:
        self._tester, self._tree, self._head = tester, tree, head
        self.tests = _tests_of(targets)
        self._hangs = 0
        self._only = selection(self.tests, head)
        # Tests that rely on a thread which an import started, for one, fail in a fork.
        if forks and forks.first and self._repeats(forks.first):
            self._forks: Forks | None = forks
            self._first = forks.first
        else:
            self._forks, self._first = None, self._run_fresh(tree, self._only, REFERENCE_SECONDS)
        if not self._repeats(self._first):
            raise NoCase("its tests fail when run apart from the others, or do not repeat")
        self.expected = self._first.passed & set(head.having("passed"))
        if not all(target.tests & self.expected for target in targets):
            raise NoCase("its tests do not run apart from the others")

    def _repeats(self, run: VariantRun) -> bool:
        new_failures = [test for test in run.findings.having("failed") if self._head.outcomes.get(test) != "failed"]
        return not run.findings.failure(new_failures, sorted(run.passed), run.passed)

    def run(self, edits: Edits) -> Result:
        if self._hangs >= _MOST_HANGS:
            raise NoCase("changes to it keep making its tests hang")
        run = self._try(edits)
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
            findings = self._try(edits, left).findings
            if not (more := left & set(findings.having("failed"))):
                break
            failed, left = failed | more, left & self.unrun(findings)
        return failed

    def fails_alone(self, edits: Edits, test: str) -> bool:
        """One test may fail only because another has left something behind."""
        return self._try(edits, [test]).findings.outcomes.get(test) == "failed"

    def stops_hard_coding(self, target: Target, fallbacks: Sequence[Mutation], shown: Collection[str]) -> bool:
        """Whether hidden tests stop each body that is right for the calls of the shown ones, and wrong otherwise."""
        for with_fields in (True, False):
            coder = HardCoder(self._tree[target.path], target, with_fields)
            if (stopped := self._stops(coder, fallbacks, shown)) is not None:
                return stopped
        raise NoCase("its inputs differ from run to run, so hard-coding cannot be tried")

    def _stops(self, coder: HardCoder, fallbacks: Sequence[Mutation], shown: Collection[str]) -> bool | None:
        """None if such a body does not even pass the shown tests, and so proves nothing."""
        recorded = self._try([(coder.target, coder.recording())], shown)
        if recorded.stopped or not recorded.passed.issuperset(shown):
            raise NoCase("the tests to show do not pass by themselves, with its calls recorded")
        for fallback in fallbacks if len(recorded.calls) <= MOST_CALLS else ():
            findings = self._try([(coder.target, coder.knowing(recorded.calls, fallback))]).findings
            if not (failed := self.expected.intersection(findings.having("failed"))):
                return False
            if failed.intersection(shown):
                return None
        return True

    def _try(self, edits: Edits, tests: Collection[str] = ()) -> VariantRun:
        files = edited(self._tree, edits)
        if all(mutation.kind in (TRIVIAL, BLANKED, HARD_CODED) for _, mutation in edits):
            files = {path: without_type_checks(path, source) for path, source in files.items()}
        # A task must state what every test that needs the body asks for, so a missing body meets them all.
        is_missing = any(mutation.kind == REMOVED for _, mutation in edits)
        if not (tests or is_missing) and (run := self._stopped_early(files)):
            return run
        if self._forks and (run := self._forks.run(files, sorted(tests))):
            return run
        seconds = max(_LEAST_SECONDS, TIME_FACTOR * self._first.seconds)
        files |= isolating(tests, self._head.files, self._tree)
        return self._run_fresh({**self._tree, **files}, sorted(tests) or self._only, seconds)

    def _stopped_early(self, files: Tree) -> VariantRun | None:
        """A run of only the tests that reach the functions, if that is enough to stop the change."""
        run = self._forks.run(files, sorted(self.tests)) if self._forks and self._can_skip_bystanders else None
        return run if run and (run.stopped or self.expected & set(run.findings.having("failed"))) else None

    @cached_property
    def _can_skip_bystanders(self) -> bool:
        """A selection takes in whole files, and so other tests too. Ours may rely on what those leave behind."""
        if not self._forks or len(self.expected - self.tests) < _MANY_BYSTANDERS:
            return False
        run = self._forks.run({}, sorted(self.tests))
        return run is not None and run.passed >= self.expected & self.tests

    def _run_fresh(self, files: Tree, only: Sequence[str], seconds: float) -> VariantRun:
        runner = RecordingRunner(self._tester.runner.folder, self._tester.runner)
        run = replace(self._tester, runner=runner).run(files, only, seconds)
        return VariantRun(run.findings, run.stopped, run.shell.seconds_used, frozenset(runner.calls))


def _tests_of(targets: Sequence[Target]) -> frozenset[str]:
    return frozenset().union(*(target.tests for target in targets))


@contextmanager
def open_prover(tester: Tester, tree: Tree, head: Findings, targets: Sequence[Target]) -> Iterator[Prover]:
    with open_forks(tester, tree, selection(_tests_of(targets), head), targets) as forks:
        yield Prover(tester, tree, head, targets, forks)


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
