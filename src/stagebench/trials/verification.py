"""Proving a case sound on this machine, with no model."""

from collections.abc import Iterator

from pydantic import ValidationError

from stagebench.cases.case import REFERENCE, Case
from stagebench.cases.material import as_text
from stagebench.cases.prompt import case_prompt, file_blocks
from stagebench.configuration.cache import cache_dir
from stagebench.configuration.files import write_atomically
from stagebench.errors import Unmeasured
from stagebench.judging.examiner import Examiner
from stagebench.records.base import Frozen, digest
from stagebench.records.result import Judgement
from stagebench.solvers.single_reply import solution_in

# Shorter texts, such as an import line or an empty module, are in a prompt by chance.
_SHORTEST_SECRET = 40


class Verification(Frozen):
    case: str
    faults: list[str] = []
    judgements: int = 0
    cached: bool = False


def verify(examiner: Examiner, *, afresh: bool = False) -> Verification:
    """Only a sound result is cached, so a fault is looked at again every time."""
    case = examiner.exam.case
    answers = {name: dict(files) for name, files in {**case.references, **case.mutants}.items()}
    path = cache_dir("verified") / f"{digest(examiner.key, answers, case_prompt(case))}.json"
    if not afresh:
        try:
            return Verification.model_validate_json(path.read_bytes()).model_copy(update={"cached": True})
        except (OSError, ValidationError):
            pass
    faults = [*_leaks(case), *_wrong_verdicts(examiner)]
    result = Verification(case=case.id, faults=faults, judgements=3 + len(answers))
    if faults:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, result.model_dump_json())
    return result


def _leaks(case: Case) -> Iterator[str]:
    def squeezed(text: str | None) -> str:
        return " ".join((text or "").split())

    prompt = squeezed(case_prompt(case))
    hidden = {path: as_text(content) for path, content in case.hidden.items()}
    for kind, files in (("hidden file", hidden), ("reference's", case.references[REFERENCE])):
        for path, text in files.items():
            # A file that the start holds too, whole or as a part, was never a secret.
            known = squeezed(text) in squeezed(as_text(case.start.get(path, b"")))
            if not known and len(squeezed(text)) >= _SHORTEST_SECRET and squeezed(text) in prompt:
                yield f"the {kind} {path} is in the prompt"


def _outcome(judgement: Judgement) -> str:
    if judgement.verdict == "passed":
        return "passes"
    summary = (judgement.detail or "").partition("\n")[0]
    return f"fails at {judgement.failed_stage} ({summary})" if judgement.failed_stage else f"is unmeasured ({summary})"


def _wrong_verdicts(examiner: Examiner) -> Iterator[str]:
    case = examiner.exam.case
    try:
        examiner.check_reference(afresh=True)
    except Unmeasured as fault:
        yield fault.detail
        return

    def judged(files: object) -> Judgement:
        # As a reply, so that the delivery reader is proved along with the stages.
        return examiner.judge(solution_in(file_blocks(files), case).delivery)  # type: ignore[arg-type]

    start = judged(case.untouched)
    if start.verdict != "failed":
        yield f"the untouched start {_outcome(start)}"
    for name, files in case.mutants.items():
        stage, judgement = name.partition("--")[0], judged(files)
        if judgement.verdict != "failed" or judgement.failed_stage != stage:
            yield f"the mutant {name} should stop at {stage}, but {_outcome(judgement)}"
    # After the wrong answers, so that anything they left behind would show.
    for name, files in case.references.items():
        if (judgement := judged(files)).verdict != "passed":
            again = "passed once, and then " if name == REFERENCE else ""
            yield f"{name} {again}{_outcome(judgement)}"
    repeated = judged(case.untouched)
    if (repeated.verdict, repeated.failed_stage) != (start.verdict, start.failed_stage):
        yield f"verdicts do not repeat: the untouched start {_outcome(start)}, and then {_outcome(repeated)}"
