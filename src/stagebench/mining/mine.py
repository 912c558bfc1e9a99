"""`stagebench mine`, from the first commit to the summary."""

from collections import Counter
from dataclasses import dataclass, field

from stagebench.cases.marker import UNVERIFIED
from stagebench.counts import counted
from stagebench.mining.evidence import DO_NOT_RUN
from stagebench.mining.git import Commit, NoCase
from stagebench.mining.harvest import summary, verify_cases
from stagebench.mining.history import FAMILY, KNOWN, Mined, Miner
from stagebench.mining.parallel import TimedWork, in_parallel
from stagebench.mining.source import Source
from stagebench.mining.writer import CaseWriter

_MOST_IN_VAIN = 30
# Most commits end with one of these, so they are only counted.
_ORDINARY = ("changes no ", "merges many", KNOWN)


@dataclass
class Mining:
    source: Source
    work: TimedWork
    back_end: str
    kept: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    _in_vain: int = 0
    _places: dict[str, int] = field(default_factory=dict)
    _reported: set[str] = field(default_factory=set)
    _unsettled: str | None = None

    def __post_init__(self) -> None:
        self._writer = CaseWriter(self.source.suite)

    def run(self, commits: list[Commit], max_cases: int, *, with_messages: bool) -> None:
        source = self.source
        self.work.status = lambda: "running the tests at HEAD"
        head = source.run_head(traced=source.command.language == "python")
        miner, self._reported = Miner(source, head, with_messages=with_messages), set(head.findings.having("failed"))
        self._places = {commit.id: number for number, commit in enumerate(commits, start=1)}
        self.work.status = lambda: (
            f"{counted(self.kept, 'case')}, and {counted(self.rejected.total(), 'commit')} rejected"
        )
        for left in self._writer.unverified(FAMILY):  # by a command that was killed
            self._settle(left, left)
        candidates = miner.candidates(commits, lambda case: self._writer.has(case, FAMILY), self._take)
        for mined in in_parallel(miner.examine, candidates) if self.kept < max_cases else ():
            self._take(mined)
            if self._in_vain >= _MOST_IN_VAIN:
                self.work.say(f"Stopping: the tests of {self._in_vain} commits have not run since the last case")
            if self.kept >= max_cases or self._in_vain >= _MOST_IN_VAIN:
                break

    def _take(self, mined: Mined) -> None:
        place = f"[{self._places[mined.commit]}/{len(self._places)}] {mined.commit[:8]}"
        if mined.rejection:
            self._reject(place, mined.rejection)
        elif mined.case and mined.prepared:
            self.source.environments.save(mined.prepared)
            self._unsettled = mined.case.id
            self._writer.write(mined.case)
            if self._settle(place, mined.case.id, mined.case.marker["title"]):
                for test in sorted(mined.case.ignore.keys() - self._reported):
                    self.work.say(f"  ignored {test}: {mined.case.ignore[test]}")
                self._reported |= mined.case.ignore.keys()

    def _settle(self, place: str, case: str, title: str = "") -> bool:
        if fault := verify_cases(self.source.suite, FAMILY, [case], self.back_end).get(case, "it was not collected"):
            self._writer.remove(case, FAMILY)
            self._reject(
                place, NoCase("the sandbox failed") if fault == UNVERIFIED else NoCase("does not verify", fault)
            )
        else:
            self._writer.settle(case, FAMILY, None)
            self.kept, self._in_vain = self.kept + 1, 0
            self.work.say(f"{place} kept: {title}")
        self._unsettled = None
        return fault is None

    def _reject(self, place: str, rejection: NoCase) -> None:
        self.rejected[rejection.reason] += 1
        self._in_vain += rejection.reason == DO_NOT_RUN
        if not rejection.reason.startswith(_ORDINARY):
            self.work.say(self.source.hide_secrets(f"{place} rejected: {rejection}"))

    def finish(self) -> bool:
        """Leaves only verified cases, and gives the summary. True if the suite has a case from this repository."""
        if self._unsettled in self._writer.unverified(FAMILY):
            self._writer.remove(str(self._unsettled), FAMILY)
        self.work.say(summary(f"Rejected {counted(self.rejected.total(), 'commit')}:", self.rejected))
        self.work.say(
            f"New in {self.source.suite.root}: {counted(self.kept, 'verified case')}, after {self.work.seconds:.0f} s"
        )
        return bool(self.kept or self.rejected[KNOWN])
