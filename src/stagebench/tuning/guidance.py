"""Probe and refine, after Shepard and Albrecht: rounds of single calls that mend a guidance file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from stagebench.cases.prompt import render
from stagebench.mining.git import Rejection
from stagebench.solvers.contract import answer_text
from stagebench.solvers.harness import Outfit, stamped
from stagebench.solvers.protocol import Sitting, keep_transcript
from stagebench.solvers.structured import Undecodable
from stagebench.tuning.asking import ask_for, room_for
from stagebench.tuning.contest import Contest
from stagebench.tuning.edits import GUIDANCE_CHARACTERS, Edit, Locks, edit_guidance
from stagebench.tuning.knowledge import hubs, read_modules, static_guidance
from stagebench.tuning.probes import Planter, Probe, Probes, usable, with_fault
from stagebench.tuning.session import Session, Stopped

PROBES = 10
_FEWEST_PROBES = 3
_SOURCE_CHARACTERS = 24_000
_LISTED_FILES = 100


class Diagnosis(BaseModel):
    grade: Literal["strong", "partial", "missing"]
    reason: str
    edits: list[Edit]


class Consolidation(BaseModel):
    edits: list[Edit]


def _stalled(reason: str) -> Stopped:
    return Stopped("stalled", f"tuning stalled: {reason}")


@dataclass(frozen=True)
class GuidanceTuner:
    session: Session
    source: Mapping[str, str]
    locks: Locks
    rounds: int
    planter: Planter | None = None

    def enter_candidates(self, contest: Contest) -> None:
        original, setting = contest.original, self.session.setting
        locked = self.locks.lines(original.bare_guidance)

        def outfit(text: str) -> Outfit:
            name = setting.matrix.models[setting.model].variant_of or setting.model
            return original.model_copy(update={"guidance": stamped(text, name, original.steps)})

        room = GUIDANCE_CHARACTERS - len(outfit("").guidance)
        lines = static_guidance(self.source).splitlines()
        while lines and len("\n".join([*lines, *locked, ""])) > room:
            lines.remove(max(lines, key=len))
        static = "\n".join([*lines, *locked, ""])
        refined = self._refine(static, room)
        contest.enter("none", original.model_copy(update={"guidance": ""}), eligible=not locked)
        contest.enter("static", outfit(static))
        contest.enter("refined", outfit(refined))

    def _refine(self, guidance: str, room: int) -> str:
        reports: list[str] = []
        with self.session.calls(self.session.setting.model) as sitting:
            for number in range(1, self.rounds + 1):
                self.session.say(f"Round {number} of at most {self.rounds}")
                edits = self._round(number, guidance, reports, lambda name, n=number: sitting(f"round-{n}/{name}"))  # type: ignore[misc]
                edited = edit_guidance(guidance, edits, self.locks, room, self.session.note)
                if edited == guidance:
                    self.session.note(f"the text was stable in round {number}")
                    break
                guidance = edited
        return guidance

    def _round(self, number: int, guidance: str, reports: list[str], sitting: Callable[[str], Sitting]) -> list[Edit]:
        probes = self._probes(number, reports, sitting("probes"))
        reports += [probe.report for probe in probes]
        diagnoses, fault = [], ""
        for index, probe in enumerate(probes, start=1):
            try:
                attempt, passed = self._attempt(f"round-{number}-{index}", probe, guidance, sitting(f"attempt-{index}"))
                values: dict[str, Any] = {
                    "guidance": guidance,
                    "probe": probe,
                    "attempt": attempt[-self._room // 2 :],
                    "passed": passed,
                }
                diagnosis = ask_for(Diagnosis, sitting(f"diagnosis-{index}"), "diagnose.md", **values)
            except (Rejection, Undecodable) as error:
                fault = (
                    f"{'it could not be planted' if isinstance(error, Rejection) else 'no usable diagnosis'}: {error}"
                )
                self.session.note(f"probe {index} of round {number} is dropped: {fault}")
                continue
            if passed is not None and passed != (diagnosis.grade == "strong"):
                diagnosis.grade = "strong" if passed else "partial"  # the tests know better
            self.session.say(f"  probe {index} of {len(probes)}: {diagnosis.grade}")
            diagnoses.append(diagnosis)
        if not diagnoses:
            raise _stalled(f"every probe of round {number} was dropped; for the last, {fault}")
        if not any(diagnosis.edits for diagnosis in diagnoses):
            return []
        try:
            values = {"guidance": guidance, "diagnoses": diagnoses, "limit": GUIDANCE_CHARACTERS}
            return ask_for(Consolidation, sitting("consolidation"), "consolidate.md", **values).edits
        except Undecodable as error:
            raise _stalled(f"the model gave no usable edits in round {number}: {error}") from None

    @property
    def _room(self) -> int:
        setting = self.session.setting
        return room_for(setting.matrix.models[setting.model].context, _SOURCE_CHARACTERS)

    def _probes(self, number: int, earlier: list[str], sitting: Sitting) -> list[Probe]:
        def enough(found: Probes) -> None:
            if (count := len(usable(found.probes, self.source))) < _FEWEST_PROBES:
                raise Undecodable(f"only {count} probes differ from one another and name a source file")

        if not (paths := [module.path for module, _, _ in hubs(read_modules(self.source))]):
            raise _stalled("the repository has no source in a language that can be read")
        # Each round starts further down the list, so that the rounds together see more of the repository.
        turn = (number - 1) * PROBES % len(paths)
        chosen = (paths[turn:] + paths[:turn])[:PROBES]
        files = {path: self.source[path][: self._room // len(chosen)] for path in chosen}
        values = {"files": files, "count": PROBES, "earlier": [report[:100] for report in earlier[-2 * PROBES :]]}
        try:
            return usable(ask_for(Probes, sitting, "probes.md", enough, **values).probes, self.source)[:PROBES]
        except Undecodable as error:
            raise _stalled(f"the model gave no usable probes in round {number}: {error}") from None

    def _attempt(self, name: str, probe: Probe, guidance: str, sitting: Sitting) -> tuple[str, bool | None]:
        """The attempt's text, and for a planted probe whether it passed the tests."""
        faulty = {}
        if self.planter:
            faulty = {probe.file: with_fault(probe, self.source)}
            if len(faulty[probe.file]) > self._room:
                raise Rejection("its file is too long for one reply")
            self.planter.plant(name, probe, self.source)
        paths = list(self.source)[:_LISTED_FILES]
        messages = sitting.opening(
            render("attempt.md", "tuning", guidance=guidance, probe=probe, paths=paths, faulty=faulty)
        )
        reply = sitting.ask(messages)
        keep_transcript(sitting, [*messages, reply.message()])
        if self.planter is None:
            return answer_text(reply.text), None
        self.session.folder.write(f"planted/{name}.md", "" if reply.usage.finish_reason == "length" else reply.text)
        passed = self.session.judge_reply(self.planter.suite, name, self.planter.suite.root / f"{name}.md")
        if passed is None:
            raise Rejection("its judgement could not be measured")
        return answer_text(reply.text), passed
