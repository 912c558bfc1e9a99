"""Improving an agent's harness folder, after harness2: separate changes, each tried, then the helpful ones together."""

from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import BaseModel

from stagebench.cases.prompt import render
from stagebench.judging.stage import shorten
from stagebench.records.result import Record
from stagebench.reporting.tally import Tally
from stagebench.solvers.structured import Undecodable
from stagebench.tuning.asking import ask_for, demanding
from stagebench.tuning.contest import SEARCH_SHARE, Contest
from stagebench.tuning.edits import HarnessChange, InvalidEdit, Locks, change_harness
from stagebench.tuning.layout import MEASUREMENTS, ORIGINAL
from stagebench.tuning.rule import CEILING, spent_tokens
from stagebench.tuning.session import Session, Stopped

CHANGES = 4
_TRANSCRIPTS = 6
_TRANSCRIPT_CHARACTERS = 36_000


class Proposal(BaseModel):
    changes: list[HarnessChange]


@dataclass(frozen=True)
class HarnessTuner:
    session: Session
    contest: Contest
    locks: Locks
    _no_help: list[HarnessChange] = field(default_factory=list)

    def enter_candidates(self) -> None:
        """Each cycle starts from the best so far. None of them sees a held-out case."""
        session, contest, faults = self.session, self.contest, list[str]()
        for cycle in range(1, session.choices.cycles + 1):
            base, prefix = contest.finalist() or ORIGINAL, f"cycle-{cycle}-" if cycle > 1 else ""
            if (contest.tallies[base].rate or 0) >= CEILING and not session.choices.cut_cost:
                session.note(f"{base} is at the ceiling, so cycle {cycle - 1} was the last")
                break
            begun = any(name.startswith(prefix) for name in session.search.candidates)
            if not begun and session.has_used(SEARCH_SHARE * (cycle - 1) / cycle):
                session.note(f"time is short, so cycle {cycle - 1} was the last")
                break
            session.say(f"Cycle {cycle} of at most {session.choices.cycles}, starting from {base}")
            try:
                changes = self._propose(base, prefix, cycle)
            except Undecodable as error:
                faults.append(f"the improver gave no usable changes: {error}")
                session.note(f"cycle {cycle} changes nothing: {faults[-1]}")
            else:
                self._try(changes, base, prefix)
        if len(faults) == session.choices.cycles:
            raise Stopped("stalled", f"tuning stalled: {faults[-1]}")

    def _try(self, changes: list[HarnessChange], base: str, prefix: str) -> None:
        contest, helpful = self.contest, list[HarnessChange]()
        start = contest.agents[base]
        for number, change in enumerate(changes, start=1):
            name = f"{prefix}change-{number}"
            try:
                _require_evidence(change, contest.tallies[base])
                agent = start.model_copy(update={"harness": change_harness(start.harness, change, self.locks)})
            except InvalidEdit as refused:
                self.session.note(f"refused {name}, to {change.path!r:.80}: {refused}")
                continue
            self.session.note(
                f"{name}, to {change.path}, answers the {change.answers} of {change.case}: {change.reason:.300}"
            )
            contest.draft = name, agent
            if contest.enter(name, agent, base=base):
                helpful.append(change)
            elif name in contest.tallies:
                self._no_help.append(change)
        if len(helpful) > 1:
            harness = start.harness
            for change in helpful:
                with suppress(InvalidEdit):  # an earlier change took away the text that this one replaces
                    harness = change_harness(harness, change, self.locks)
            contest.enter(f"{prefix}combined", start.model_copy(update={"harness": harness}), base=base)

    def _propose(self, base: str, prefix: str, cycle: int) -> list[HarnessChange]:
        session, contest = self.session, self.contest
        improver, tally = session.choices.improver or session.choices.model, contest.tallies[base]
        # Failures first, then the dearest. A failure's own words come from hidden tests, so only its cause is shown.
        ordered = sorted(tally.judged, key=lambda record: (record.verdict == "passed", -(spent_tokens(record) or 0)))
        trials: dict[str, Record] = {}
        for record in ordered:
            trials.setdefault(record.case, record)
        # Each cycle starts further down the failures, so that one that found nothing is not simply repeated.
        failed = [record for record in trials.values() if record.verdict != "passed"]
        turn = (cycle - 1) * _TRANSCRIPTS % max(len(failed), 1)
        shown = [*failed[turn:], *failed[:turn], *list(trials.values())[len(failed) :]][:_TRANSCRIPTS]
        room = session.room(improver, _TRANSCRIPT_CHARACTERS) // len(shown)
        folder = f"{MEASUREMENTS}/{contest.label(base)}"
        texts = {r.case: session.folder.read(f"{folder}/{r.last.folder}/transcript.txt") or "" for r in shown}
        words = render(
            "improve.md",
            "tuning",
            harness=contest.agents[base].harness,
            trials=[
                {"case": r.case, "verdict": r.verdict, "cause": r.last.cause, "tokens": spent_tokens(r)}
                for r in trials.values()
            ],
            transcripts={case: shorten(contest.answers.masked(text), room) for case, text in texts.items()},
            no_help=self._no_help[-2 * CHANGES :],
            count=CHANGES,
            cut_cost=session.choices.cut_cost,
        )
        schema = demanding(Proposal, CHANGES)
        schema["properties"]["changes"]["items"]["properties"]["case"]["enum"] = list(trials)
        session.say(f"Asking {improver} for changes")
        with session.calls(improver) as contexts:
            changes = ask_for(Proposal, schema, contexts(f"{prefix}improver"), words, session.note).changes
        if len(changes) > CHANGES:
            session.note(
                f"the improver proposed {len(changes)} changes in cycle {cycle}; the first {CHANGES} are tried"
            )
        return changes[:CHANGES]


def _require_evidence(change: HarnessChange, tally: Tally) -> None:
    if change.case not in tally.scores or not change.reason.strip():
        raise InvalidEdit("it cites no case that was run, or gives no reason")
    if change.answers == "failure" and tally.scores[change.case] == 1:
        raise InvalidEdit(f"it cites a failure of {change.case}, which passed")
