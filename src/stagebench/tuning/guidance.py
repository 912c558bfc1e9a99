"""Probe and refine, after Shepard and Albrecht: rounds of single calls that mend a guidance file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from stagebench.cases.prompt import render
from stagebench.deliveries.contract import answer_text
from stagebench.errors import Unmeasured
from stagebench.judging.stage import shorten
from stagebench.mining.git import NoCase
from stagebench.records.agent import AgentConfig, stamped
from stagebench.records.reply import Reply
from stagebench.records.result import Attempt
from stagebench.solvers.protocol import AttemptContext, keep_transcript
from stagebench.solvers.structured import Undecodable
from stagebench.trials.jobs import Job
from stagebench.trials.pytest_run import run_job
from stagebench.tuning.asking import NO_ROOM, ask_for, demanding
from stagebench.tuning.contest import SEARCH_SHARE, Contest
from stagebench.tuning.edits import Edit, InvalidEdit, Locks, edit_guidance
from stagebench.tuning.knowledge import static_guidance
from stagebench.tuning.layout import GUIDANCE_FILE
from stagebench.tuning.probes import SOURCE_CHARACTERS, JudgedBy, Probe, ProbeSource
from stagebench.tuning.session import Contexts, Session, Stopped

GUIDANCE_CHARACTERS = 3000
_EDITS_PER_DIAGNOSIS, _EDITS_PER_ROUND = 3, 8
_VERDICT = "verdict.txt"


class Diagnosis(BaseModel):
    reason: str = ""
    grade: Literal["strong", "partial", "missing"]
    edits: list[Edit] = []


class Consolidation(BaseModel):
    edits: list[Edit]


@dataclass(frozen=True)
class GuidanceTuner:
    session: Session
    contest: Contest
    source: Mapping[str, str]
    locks: Locks
    probe_source: ProbeSource

    def __post_init__(self) -> None:
        self.contest.draft = "static", self._agent(self._static())

    def enter_candidates(self) -> None:
        contest = self.contest
        # The likeliest winner first, in case the time runs out.
        contest.enter("refined", self.refined())
        contest.enter("static", self._agent(self._static()))
        none = contest.original.model_copy(update={"guidance": ""})
        contest.enter("none", none, eligible=not self.locks.lines(contest.original.bare_guidance))

    def refined(self) -> AgentConfig:
        return self.session.search.candidates.get("refined") or self._agent(self._refine(self._static()))

    def _agent(self, text: str) -> AgentConfig:
        original, model = self.contest.original, self.session.choices.model
        name = self.session.setup.matrix.models[model].variant_of or model
        return original.model_copy(update={"guidance": stamped(text, name, original.steps)})

    @property
    def _limit(self) -> int:
        """The user's own text is never cut to fit, and always leaves room to add to it."""
        own = len(self.contest.original.bare_guidance)
        return max(GUIDANCE_CHARACTERS - len(self._agent("").guidance), own + GUIDANCE_CHARACTERS // 2)

    def _static(self) -> str:
        """The user's guidance, and then what it lacks of the static knowledge, in at most half of the room."""
        own = self.contest.original.bare_guidance
        known = static_guidance(self.source).splitlines()
        lines = [line for line in known if not line or (line not in own and not self._quoted_case(line))]
        while len("\n".join(lines)) > (self._limit - len(own)) // 2:
            lines.remove(max(lines, key=len))
        return "\n\n".join(filter(None, [own, "\n".join(lines).strip()])) + "\n"

    def _quoted_case(self, text: str) -> str | None:
        return self.contest.answers.quoted_by({GUIDANCE_FILE: self.contest.original.guidance}, {GUIDANCE_FILE: text})

    def _allow(self, before: str, after: str) -> None:
        self.locks.require_kept(before, after)
        if len(after) > max(self._limit, len(before)):
            raise InvalidEdit(f"the guidance would pass {self._limit} characters")
        if case := self._quoted_case(after):
            raise InvalidEdit(f"it quotes the answer of the held-out case {case}")

    def _refine(self, guidance: str) -> str:
        session = self.session
        with session.calls(session.choices.model) as contexts:
            for number in range(1, session.choices.rounds + 1):
                if number > 1 and session.has_used(SEARCH_SHARE / 2):
                    session.note(f"time is short, so round {number - 1} was the last")
                    break
                session.say(f"Round {number} of at most {session.choices.rounds}")
                try:
                    edits = self._round(number, guidance, contexts)
                except Undecodable as error:
                    if number == 1:
                        raise Stopped("stalled", f"tuning stalled: {error}") from None
                    session.note(f"round {number} changes nothing: {error}")
                    continue
                edited = edit_guidance(guidance, edits, self._allow, session.note)
                if edited == guidance:
                    session.note(f"the text was stable in round {number}")
                    break
                guidance = edited
                self.contest.draft = "refined", self._agent(guidance)
        return guidance

    def _round(self, number: int, guidance: str, contexts: Contexts) -> list[Edit]:
        session, diagnoses, fault = self.session, list[Diagnosis](), ""
        try:
            probes = self.probe_source.probes(number, contexts(f"round-{number}/probes"))
        except Undecodable as error:
            raise Undecodable(f"the model gave no usable probes in round {number}: {error}") from None
        for index, probe in enumerate(probes, start=1):
            try:
                attempt, passed = self._attempt(probe, guidance, contexts(f"round-{number}/attempt-{probe.name}"))
                context = contexts(f"round-{number}/diagnosis-{probe.name}")
                diagnoses.append(self._diagnose(probe, guidance, attempt, passed, context))
            except (NoCase, Undecodable) as error:
                fault = f"{'it could not be tried' if isinstance(error, NoCase) else 'no usable diagnosis'}: {error}"
                session.note(f"probe {index} of round {number} is dropped: {fault}")
            else:
                session.say(f"  probe {index} of {len(probes)}: {diagnoses[-1].grade}")
        if not diagnoses:
            raise Undecodable(f"every probe of round {number} was dropped; for the last, {fault}")
        if not (proposed := [edit for diagnosis in diagnoses for edit in diagnosis.edits]):
            return []
        words = render("consolidate.md", "tuning", guidance=guidance, diagnoses=diagnoses, limit=self._limit)
        schema, context = demanding(Consolidation, _EDITS_PER_ROUND), contexts(f"round-{number}/consolidation")
        try:
            return ask_for(Consolidation, schema, context, words, session.note).edits
        except Undecodable as error:
            session.note(f"the edits of round {number} are used as proposed, for want of a consolidation: {error}")
            return proposed[:_EDITS_PER_ROUND]

    def _attempt(self, probe: Probe, guidance: str, context: AttemptContext) -> tuple[str, bool | None]:
        """The attempt's text, and whether it passed the tests, if there are any."""
        task, judge = probe.prepare()
        messages = context.opening(f"# Guidance for this repository\n\n{guidance}\n{task}")
        try:
            reply = context.ask(messages)
        except Unmeasured as fault:
            if fault.cause in NO_ROOM:
                raise NoCase(fault.detail) from None
            raise
        keep_transcript(context, [*messages, reply.message()])
        return answer_text(reply.text), self._passes(reply, judge, context) if judge else None

    def _passes(self, reply: Reply, judge: JudgedBy, context: AttemptContext) -> bool:
        journal, session = context.journal, self.session
        if (verdict := journal.read(_VERDICT)) is None:
            journal.write("reply.txt", reply.text)
            path = session.folder.path / journal.folder / "reply.txt"
            job = Job(name="judge", path=str(path), finish_reason=reply.usage.finish_reason or "stop")
            options = [f"--case={judge.case}", f"--sandbox={session.setup.sandbox.name}"]
            (attempt,) = run_job(judge.suite, job, Attempt, options, paths=judge.files)
            if attempt.verdict == "unmeasured":
                raise NoCase(f"its judgement could not be measured: {attempt.detail!s:.200}")
            # An agent changes files itself, so the packaging of this one reply says nothing about the guidance.
            journal.write(_VERDICT, verdict := attempt.code_verdict or attempt.verdict)
        return verdict == "passed"

    def _diagnose(
        self, probe: Probe, guidance: str, attempt: str, passed: bool | None, context: AttemptContext
    ) -> Diagnosis:
        room, masked = (
            self.session.room(self.session.choices.model, SOURCE_CHARACTERS) // 2,
            self.contest.answers.masked,
        )
        shown = {"report": shorten(masked(probe.report), room), "attempt": shorten(masked(attempt), room)}
        words = render("diagnose.md", "tuning", guidance=guidance, expected=probe.expected, passed=passed, **shown)
        diagnosis = ask_for(Diagnosis, demanding(Diagnosis, _EDITS_PER_DIAGNOSIS), context, words, self.session.note)
        if passed is not None and passed != (diagnosis.grade == "strong"):
            diagnosis.grade = "strong" if passed else "partial"  # the tests know better
        return diagnosis
