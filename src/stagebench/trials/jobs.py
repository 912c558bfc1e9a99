"""What a command can ask pytest to do with each case, in place of a benchmark."""

import base64
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from stagebench.cases.marker import UNVERIFIED
from stagebench.cases.material import as_text
from stagebench.cases.prompt import case_prompt
from stagebench.configuration.files import read_text
from stagebench.errors import Refusal, Unmeasured
from stagebench.judging.outline import Exam
from stagebench.records.base import Frozen, digest, dumped
from stagebench.records.sheet import Sheet
from stagebench.sandbox.protocol import Sandbox
from stagebench.solvers.single_reply import solution_in
from stagebench.store.folder import RunFolder
from stagebench.trials.answers import examiner_for
from stagebench.trials.attempt import assess
from stagebench.trials.rejudging import Rejudged, rejudge_case
from stagebench.trials.verification import Verification, verify


class Material(Frozen):
    """What tuning must know of a case. Its answers and hidden tests are here only as fingerprints."""

    id: str
    fingerprint: str
    position: int | None
    private: bool
    environment: str | None
    paths: list[str]
    unfixed: dict[str, str]
    answers: list[str]


def _material(exam: Exam) -> Material:
    case = exam.case
    start = {path: as_text(case.start.get(path, b"")) for path in [*case.files, *case.hidden]}
    secrets = [
        *((p, as_text(data)) for p, data in case.hidden.items()),
        *(f for r in case.references.values() for f in r.items()),
    ]
    return Material(
        **case.marker.model_dump(include={"id", "position", "private", "environment"}),
        fingerprint=digest(exam.judge_digest, case.task, case.files),
        paths=list(case.start)[:200],
        unfixed={path: text for path in case.files if (text := start[path])},
        answers=[digest(path, text) for path, text in secrets if text != start.get(path)],
    )


class Job(Frozen):
    name: Literal["describe", "prompt", "material", "start", "judge", "verify", "rejudge"]
    path: str = ""
    """The reply to judge, or the run to judge again."""
    finish_reason: str = "stop"
    afresh: bool = False

    def wants(self, case: str) -> bool:
        return self.name != "rejudge" or case in _sheet(self.path).cases

    def do(self, exam: Exam, sandbox: Callable[[], Sandbox]) -> dict[str, Any]:
        case = exam.case
        if self.name == "describe":
            facts = case.marker.model_dump(include={"id", "family", "series", "language", "files", "defective"})
            return {**facts, "stages": exam.stages, "path": str(case.folder)}
        if self.name == "prompt":
            return {"prompt": case_prompt(case)}
        if self.name == "material":
            return dumped(_material(exam)) if case.repository and not case.marker.defective else {}
        if self.name == "start":
            return {"tree": {path: base64.b64encode(data).decode() for path, data in case.start.items()}}
        if self.name == "verify":
            if case.marker.defective not in (None, UNVERIFIED):
                return {**dumped(Verification(case=case.id)), "defective": case.marker.defective}
            return dumped(verify(exam, sandbox(), afresh=self.afresh))
        if self.name == "judge":
            if case.kind != "files" or case.marker.steps > 1:
                raise Refusal(f"{case.id} takes several turns, so one reply cannot answer it")
            solution = solution_in(read_text(Path(self.path)), case, self.finish_reason)
            return dumped(assess(examiner_for(exam, sandbox()), solution, lambda name, text: None))
        try:
            return dumped(rejudge_case(exam, sandbox(), RunFolder(Path(self.path)), _sheet(self.path)))
        except Unmeasured as fault:
            return dumped(Rejudged(case=case.id, refusal=fault.detail))


@cache
def _sheet(path: str) -> Sheet:
    if (sheet := RunFolder(Path(path)).sheet()) is None:
        raise Refusal(f"{path} holds no run")
    return sheet
