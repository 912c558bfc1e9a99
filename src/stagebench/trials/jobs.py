"""What a command can ask pytest to do with each case, in place of a benchmark."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from stagebench.cases.prompt import case_prompt
from stagebench.configuration.files import read_text
from stagebench.errors import Refusal, Unmeasured
from stagebench.judging.outline import Exam
from stagebench.records.base import Frozen, dumped
from stagebench.records.sheet import Sheet
from stagebench.sandbox.protocol import Sandbox
from stagebench.solvers.single_reply import solution_in
from stagebench.store.folder import RunFolder
from stagebench.trials.answers import examiner_for
from stagebench.trials.attempt import assess
from stagebench.trials.rejudging import Rejudged, rejudge_case
from stagebench.trials.verification import Verification, verify


class Job(Frozen):
    name: Literal["describe", "prompt", "judge", "verify", "rejudge"]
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
        if self.name == "verify":
            if case.marker.defective:
                return {**dumped(Verification(case=case.id)), "defective": case.marker.defective}
            return dumped(verify(exam, sandbox(), afresh=self.afresh))
        if self.name == "judge":
            if case.kind != "files":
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
