"""`stagebench generate`, from the tests at HEAD to the summary."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations

from stagebench.configuration.files import write_atomically
from stagebench.counts import counted
from stagebench.errors import Unmeasured
from stagebench.generating.bytecode import BytecodeTester
from stagebench.generating.ledger import Ledger
from stagebench.generating.proofs import Edits, Prover, Result, open_prover, sampled_mutations
from stagebench.generating.repair import repair_case
from stagebench.generating.restore import MOST_BRANCHES, Restorable, prove_restorable, restore_case
from stagebench.generating.targets import Target, find_targets, in_order
from stagebench.generating.tasks import CaseMaker
from stagebench.languages.mutations import Mutation
from stagebench.mining.git import UNEXPECTED, NoCase
from stagebench.mining.harvest import summary
from stagebench.mining.parallel import TimedWork, as_finished
from stagebench.mining.source import Source
from stagebench.mining.writer import CaseWriter, NewCase
from stagebench.records.base import digest

# The first pass makes a restore and a repair case of each function. Each later one adds another fault to each.
_PASSES = 3
_FEWEST_MUTANTS, _MOST_MUTANTS, _LATER_MUTANTS = 3, 6, 3


@dataclass(eq=False)
class Batch:
    """One pass over one cluster of functions."""

    number: int
    targets: Sequence[Target]
    cases: list[NewCase] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    is_unfinished: bool = False
    """The sandbox failed, or no more cases were wanted. The next start does it again."""

    def attempt(self, family: str, make: Callable[[], NewCase]) -> bool:
        try:
            self.cases.append(make())
        except NoCase as rejection:
            self.dropped[f"{family}: {rejection.reason}"] += 1
            return False
        except UNEXPECTED as error:
            self.fault(error)
            return False
        return True

    def fault(self, error: Exception) -> None:
        self.is_unfinished |= isinstance(error, Unmeasured)
        self.dropped[f"{NoCase.of_fault(error)!s:.200}"] += 1


def settled(order: Sequence[Batch], finishing: Iterable[Batch], room: Callable[[], int]) -> Iterator[Batch]:
    """Each batch as it is finished, unless those before it could still use up the room that is left.

    So a slow batch holds up nothing, and the cases that fit are the same whichever finishes first.
    """
    waiting, finished = dict.fromkeys(order), set[Batch]()
    for latest in finishing:
        finished.add(latest)
        reserved = 0
        for batch in list(waiting):
            if batch in finished and (not reserved or reserved + len(batch.cases) <= room()):
                del waiting[batch]
                yield batch
            else:
                reserved += 2 * len(batch.targets) + 2  # a restore and a repair of each function, and of them all


@dataclass
class Generation:
    source: Source
    work: TimedWork
    seed: int
    made: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    _known: bool = False

    def run(self, max_cases: int) -> None:
        source = self.source
        self.work.status = lambda: "running the tests at HEAD, to learn which functions each one reaches"
        head = source.run_head(traced=True).findings
        if not head.reached:
            self.work.say("Warning: this runner cannot tell which tests reach a function, so every run takes them all")
        name = f"{source.name}-{source.repository.commits(1)[0].id[:8]}"
        self._maker = CaseMaker(source, head, name, self.seed)
        self._tester = source.tester(source.environments.head)
        if source.command.language == "python":
            self._tester = BytecodeTester(**vars(self._tester), tree=self._maker.tree)
        self._targets = find_targets(self._maker.tree, source.command.folder, head, self.dropped)
        clusters = in_order(self._targets, len(head.having("passed")), self.seed)
        self.work.say(f"{counted(len(self._targets), 'function')} can be tried")
        self.work.status = lambda: counted(self.made.total(), "case")

        ledger = Ledger(source.suite.trees / f"{name}.finished")
        finished = ledger.names()
        self._known = any(source.suite.repos.glob(f"{source.name}-re[sp]*"))
        batches = [Batch(number, cluster) for number in range(_PASSES) for cluster in clusters]
        left = [batch for batch in batches if max_cases > 0 and self._name(batch) not in finished]
        try:
            self._write_cases(left, ledger, max_cases)
        finally:
            ledger.sort()

    def _write_cases(self, left: Sequence[Batch], ledger: Ledger, max_cases: int) -> None:
        writer = CaseWriter(self.source.suite)

        def room() -> int:
            return max_cases - self.made.total()

        def is_full(batch: Batch) -> bool:
            return sum(not writer.has(case.id, case.family) for case in batch.cases) >= room()

        for batch in settled(left, as_finished(partial(self._fill, is_full), left), room):
            self.dropped += batch.dropped
            for case in (case for case in batch.cases if not writer.has(case.id, case.family)):
                if self.made.total() >= max_cases:
                    return
                self._save_tree()
                writer.write(case, verified=True)
                self.made[f"{case.family}/{case.marker['series']}"] += 1
                self.work.say(f"[{self.made.total()}/{max_cases}] {case.family}: {case.marker['title']}")
            if not batch.is_unfinished:
                ledger.add(self._name(batch))
            if self.made.total() >= max_cases:
                return

    def _name(self, batch: Batch) -> str:
        how = str(self.source.command), self.source.environments.head.name, self.source.options.prompt_tokens
        return digest(self.seed, batch.number, [target.key for target in batch.targets], how)[:12]

    def _save_tree(self) -> None:
        self.source.environments.save(self.source.environments.head)
        if not (folder := self.source.suite.trees / self._maker.tree_name).exists():
            shutil.rmtree(draft := folder.with_name(f".{folder.name}.part"), ignore_errors=True)
            for path, content in self._maker.tree.items():
                write_atomically(draft / path, content)
            draft.rename(folder)

    def _prover(self, targets: Sequence[Target]) -> AbstractContextManager[Prover]:
        return open_prover(self._tester, self._maker.tree, self._maker.head, targets)

    def _fill(self, is_full: Callable[[Batch], bool], batch: Batch) -> Batch:
        restorable, faults = list[Restorable](), dict[Target, dict[Mutation, Result]]()
        for target in batch.targets:
            try:
                faults[target], proved = self._one(batch, target)
                restorable += filter(None, [proved])
            except NoCase as rejection:
                batch.dropped[f"function: {rejection.reason}"] += 1
            except UNEXPECTED as error:
                batch.fault(error)
            if len(batch.targets) > 1 and is_full(batch):
                batch.is_unfinished = True
                return batch
        if len(restorable) > 1:
            batch.attempt("restore", partial(self._restore_several, restorable))
        if pair := next(_interacting(faults), None):
            batch.attempt("repair", partial(self._repair_interacting, *pair))
        return batch

    def _restore_several(self, restorable: Sequence[Restorable]) -> NewCase:
        with self._prover([one.target for one in restorable]) as prover:
            return restore_case(self._maker, prover, restorable, self._targets)

    def _repair_interacting(self, edits: Edits, telling: frozenset[str]) -> NewCase:
        with self._prover([target for target, _ in edits]) as prover:
            return repair_case(self._maker, prover, edits, prover.run(edits), telling, self._targets)

    def _one(self, batch: Batch, target: Target) -> tuple[dict[Mutation, Result], Restorable | None]:
        every = sampled_mutations(self._maker.tree, target, self.seed)
        first = min(max(target.branches + 1, _FEWEST_MUTANTS), _MOST_MUTANTS)
        restoring = batch.number == 0 and target.branches <= MOST_BRANCHES
        chosen = (
            every[:first]
            if batch.number == 0
            else every[first + _LATER_MUTANTS * (batch.number - 1) :][:_LATER_MUTANTS]
        )
        if not (chosen or restoring):
            return {}, None
        with self._prover([target]) as prover:
            results = self._repair(batch, prover, target, chosen, try_all=restoring)
            return results, self._restore(batch, prover, target, results) if batch.number == 0 else None

    def _repair(
        self, batch: Batch, prover: Prover, target: Target, faults: Sequence[Mutation], *, try_all: bool
    ) -> dict[Mutation, Result]:
        """Makes a case of the first fault that gives one."""
        results, repaired = dict[Mutation, Result](), False
        for mutation in faults:
            if repaired and not try_all:
                break
            result = results[mutation] = prover.run(edits := [(target, mutation)])
            if not result.stopped:
                batch.dropped["repair: no test notices the fault"] += 1
            elif not repaired:
                make = partial(repair_case, self._maker, prover, edits, result, result.failed, self._targets)
                repaired = batch.attempt("repair", make)
        return results

    def _restore(
        self, batch: Batch, prover: Prover, target: Target, mutants: dict[Mutation, Result]
    ) -> Restorable | None:
        try:
            proved = prove_restorable(self._maker, prover, target, mutants)
        except NoCase as rejection:
            batch.dropped[f"restore: {rejection.reason}"] += 1
            return None
        batch.attempt("restore", partial(restore_case, self._maker, prover, [proved], self._targets))
        return proved

    def finish(self) -> bool:
        """Gives the summary. True if the suite has a case from this repository."""
        self.work.say(summary("Dropped:", self.dropped))
        self.work.say(summary("Made:", self.made))
        cases = counted(self.made.total(), "verified case")
        self.work.say(f"New in {self.source.suite.root}: {cases}, after {self.work.seconds:.0f} s")
        return bool(self.made or self._known)


def _interacting(
    faults: dict[Target, dict[Mutation, Result]],
) -> Iterator[tuple[Edits, frozenset[str]]]:
    """Faults in two functions that each fail the same test alone, so that mending either still fails it."""
    # The last first, since the first of a function's faults is a case by itself.
    singles = [(t, m, r) for t, results in faults.items() for m, r in reversed(results.items()) if r.loaded]
    for (first, one, ours), (second, other, theirs) in combinations(singles, 2):
        if first != second and (telling := ours.failed & theirs.failed) and len(ours.failed | theirs.failed) > 1:
            yield [(first, one), (second, other)], telling
