"""What a command can ask pytest to do with each case, in place of a benchmark."""

import base64
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from stagebench.cases.case import REFERENCE
from stagebench.cases.marker import UNVERIFIED
from stagebench.cases.material import as_text
from stagebench.cases.prompt import case_prompt
from stagebench.cases.scaffold import python_name
from stagebench.errors import UserError
from stagebench.judging.case_test import CaseTest
from stagebench.judging.outline import learn_stages
from stagebench.judging.rounds import RunRound
from stagebench.records.base import Frozen, digest
from stagebench.records.manifest import Manifest
from stagebench.records.result import Attempt
from stagebench.sandbox.protocol import Sandbox
from stagebench.store.folder import RunFolder
from stagebench.trials.answers import reference_reply
from stagebench.trials.rejudging import Rejudged, rejudge_case
from stagebench.trials.replies_file import judge_replies
from stagebench.trials.verification import Verification, verify, verify_by_mutation


class Material(Frozen):
    """What tuning must know of a case. No tuner is shown `fixed`: it is what a candidate must not quote."""

    id: str
    fingerprint: str
    position: int | None
    private: bool
    environment: str | None
    paths: list[str]
    unfixed: dict[str, str]
    answers: list[str]
    """Fingerprints of the files of its answers and its hidden tests."""
    fixed: dict[str, str] = {}
    """The files that its reference changes."""
    first_fingerprint: str = ""
    """As the first release made it."""
    family: str = ""
    task: str = ""
    source: str | None = None
    generated: bool = False
    functions: list[str] = []
    test_file: str | None = None
    """For a mined or generated case, which has one to itself."""


def _material(test: CaseTest) -> Material:
    case, file = test.case, Path(inspect.getfile(test.body))
    start = {path: as_text(case.start.get(path, b"")) for path in [*case.files, *case.hidden]}
    secrets = [
        *((p, as_text(data)) for p, data in case.hidden.items()),
        *(f for r in case.references.values() for f in r.items()),
    ]
    return Material(
        **case.marker.model_dump(include={"id", "position", "private", "environment", "family", "functions"}),
        fingerprint=digest(test.judge_digest, case.task, case.files),
        first_fingerprint=digest(test.digests[0], case.task, case.files),
        task=case.task,
        source=case.source,
        generated=case.marker.tree is not None,
        test_file=str(file) if case.source and file.stem == python_name(case.id) else None,
        fixed={path: text for path, text in case.references[REFERENCE].items() if text != start.get(path)},
        paths=list(case.start)[:200],
        unfixed={path: text for path in case.files if (text := start[path])},
        answers=[digest(path, text) for path, text in secrets if text != start.get(path)],
    )


class CaseListing(Frozen):
    id: str
    family: str
    series: str | None
    language: str | None
    files: list[str]
    defective: str | None
    stages: list[str]
    path: str
    title: str | None = Field(None, exclude_if=lambda value: value is None)
    environment: str | None = Field(None, exclude_if=lambda value: value is None)


class StartTree(Frozen):
    in_base64: dict[str, str]


class JobResult(Frozen):
    value: str | CaseListing | Material | StartTree | Verification | Rejudged | Attempt | None = None
    error: str | None = None


class Job(Frozen):
    name: Literal["describe", "prompt", "reference", "material", "start", "judge", "verify", "rejudge"]
    path: str = ""
    """The reply to judge, or the run to judge again."""
    finish_reason: str = "stop"
    afresh: bool = False
    mutants: int = 0
    """The most to try in each case that is verified."""
    mutant_ids: tuple[str, ...] = ()

    def wants(self, case: str) -> bool:
        return self.name != "rejudge" or case in _manifest(self.path).cases

    def do(self, test: CaseTest, run: RunRound, sandbox: Callable[[], Sandbox]) -> JobResult:
        learn_stages(test, run)
        if test.malformed:
            return JobResult(
                error=f"{inspect.getfile(test.body)}: {test.case.id} is a malformed case: {test.malformed}"
            )
        try:
            return JobResult(value=self._result(test, run, sandbox))
        except UserError as error:
            return JobResult(error=str(error))

    def _result(self, test: CaseTest, run: RunRound, sandbox: Callable[[], Sandbox]) -> Any:
        case, defective = test.case, test.case.marker.defective
        match self.name:
            case "describe":
                return CaseListing(**dict(case.marker), stages=test.stages, path=str(case.folder))
            case "prompt":
                return case_prompt(case)
            case "reference":
                return reference_reply(case)
            case "material":
                return _material(test) if case.repository and not (defective or test.skipped) else None
            case "start":
                return StartTree(in_base64={path: base64.b64encode(data).decode() for path, data in case.start.items()})
            case "verify" if test.skipped is not None or defective not in (None, UNVERIFIED):
                return Verification(case=case.id, defective=defective, skipped=test.skipped)
            case "verify" if self.mutants:
                return verify_by_mutation(test, sandbox(), run, self.mutants, self.mutant_ids, afresh=self.afresh)
            case "verify":
                return verify(test, sandbox(), run, afresh=self.afresh)
            case "rejudge":
                return rejudge_case(test, sandbox(), run, RunFolder(Path(self.path)), _manifest(self.path))
        return judge_replies(test, sandbox(), run, Path(self.path), self.finish_reason)


@cache
def _manifest(path: str) -> Manifest:
    if (manifest := RunFolder(Path(path)).manifest()) is None:
        raise UserError(f"{path} holds no run")
    return manifest
