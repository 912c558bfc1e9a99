"""Proving a case sound on this machine, with no model."""

from collections.abc import Collection, Iterator

from pydantic import Field

from stagebench.cases.case import REFERENCE, Case
from stagebench.cases.material import as_text
from stagebench.cases.prompt import case_prompt
from stagebench.causes import Cause
from stagebench.configuration.cache import cache_dir
from stagebench.configuration.files import write_atomically
from stagebench.errors import Unmeasured
from stagebench.judging.case_runner import CaseRunner
from stagebench.judging.case_test import CaseTest
from stagebench.judging.judge import ASSERT
from stagebench.judging.rounds import RunRound
from stagebench.records.base import Frozen, digest
from stagebench.records.delivery import Delivery
from stagebench.records.result import Judgement
from stagebench.sandbox.protocol import Sandbox
from stagebench.trials.answers import case_runner, idle_answers, named_answer
from stagebench.trials.strength import Strength, measure_strength

# Shorter texts, such as an import line or an empty module, are in a prompt by chance.
_SHORTEST_SECRET = 40
_EPISODE_SEEDS: list[int | None] = [1, 2]


class Verification(Frozen):
    case: str
    faults: list[str] = []
    judgements: int = 0
    cached: bool = False
    defective: str | None = Field(None, exclude_if=lambda value: value is None)
    skipped: str | None = Field(None, exclude_if=lambda value: value is None)
    sandbox_failed: bool = Field(False, exclude_if=lambda value: not value)
    """Then the faults may say nothing about the case."""
    strength: Strength | None = Field(None, exclude_if=lambda value: value is None)


def verify_by_mutation(
    test: CaseTest, sandbox: Sandbox, run: RunRound, most: int, ids: Collection[str], *, afresh: bool
) -> Verification:
    """Only a sound case whose answer is code has a strength."""
    result = verify(test, sandbox, run, afresh=afresh)
    if result.faults or test.case.kind != "files":
        return result
    try:
        return result.model_copy(update={"strength": measure_strength(case_runner(test, sandbox, run), most, ids)})
    except Unmeasured as fault:
        return result.model_copy(update={"faults": [fault.detail]})


def verify(test: CaseTest, sandbox: Sandbox, run: RunRound, *, afresh: bool = False) -> Verification:
    """Only a sound result is cached, so a fault is looked at again every time.

    The cache is keyed on content. Cases that differ only in their ids share an entry, which therefore holds no id.
    """
    case, runner = test.case, case_runner(test, sandbox, run)
    answers = {name: dict(files) for name, files in {**case.references, **case.mutants}.items()}
    path = cache_dir("verified") / f"{digest(runner.key, answers, case_prompt(case))}.txt"
    if not afresh:
        try:
            return Verification(case=case.id, judgements=int(path.read_text()), cached=True)
        except (OSError, ValueError):
            pass
    faults, judged = list(_leaks(case)) if case.kind == "files" else [], list[Judgement]()
    causes = set[str | None]()
    for seed in _EPISODE_SEEDS if case.kind == "episode" else [None]:
        prefix = f"with seed {seed}, " if seed else ""
        try:
            faults += [prefix + fault for fault in _wrong_verdicts(case_runner(test, sandbox, run, seed), judged)]
        except Unmeasured as fault:
            faults.append(prefix + fault.detail)
            causes.add(fault.cause)
    if faults:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, str(len(judged)))
    lost = Cause.SANDBOX in causes | {judgement.cause for judgement in judged}
    return Verification(case=case.id, faults=faults, judgements=len(judged), sandbox_failed=lost)


def _leaks(case: Case) -> Iterator[str]:
    def squeezed(text: str | None) -> str:
        return " ".join((text or "").split())

    prompt = squeezed(case_prompt(case))
    hidden = {path: as_text(content) for path, content in case.hidden.items()}
    for kind, files in (("hidden file", hidden), ("reference's", case.references[REFERENCE])):
        for path, text in files.items():
            if len(squeezed(text)) < _SHORTEST_SECRET or squeezed(text) not in prompt:
                continue
            # A file that the start holds too, whole or as a part, was never a secret.
            known = any(squeezed(text) in squeezed(as_text(case.start.get(p, b""))) for p in (path, *case.files))
            if not (known or (text or "").encode() in case.start.values()):
                yield f"the {kind} {path} is in the prompt"


def _outcome(judgement: Judgement) -> str:
    if judgement.verdict == "passed":
        return "passes"
    summary = (judgement.detail or "").partition("\n")[0]
    return f"fails at {judgement.failed_stage} ({summary})" if judgement.failed_stage else f"is unmeasured ({summary})"


def _wrong_verdicts(runner: CaseRunner, judged: list[Judgement]) -> Iterator[str]:
    case, sandbox = runner.case, runner.sandbox

    def judge(delivery: Delivery) -> Judgement:
        judged.append(runner.judge(delivery))
        return judged[-1]

    runner.check_reference(afresh=True)
    idle = [(name, delivery, judge(delivery)) for name, delivery in idle_answers(case, sandbox)]
    yield from (f"{name} {_outcome(judgement)}" for name, _, judgement in idle if judgement.verdict != "failed")
    for name in case.mutants:
        stage, judgement = name.partition("--")[0], judge(named_answer(case, name, sandbox))
        # A mutant that an assert stops may be named after the next stage, or after the last one.
        named = [found for found in runner.test.stages if found != ASSERT]
        beside = named[len(judgement.stages) - 1 :][:1] or named[-1:] if judgement.failed_stage == ASSERT else []
        if judgement.verdict != "failed" or stage not in (judgement.failed_stage, *beside):
            yield f"the mutant {name} should stop at {stage}, but {_outcome(judgement)}"
    # After the wrong answers, so that anything they left behind would show.
    for name in case.references:
        if (judgement := judge(named_answer(case, name, sandbox))).verdict != "passed":
            yield f"{name} {'passed once, and then ' if name == REFERENCE else ''}{_outcome(judgement)}"
        elif judgement.score not in (None, 100):
            yield f"{name} scores {judgement.score:g}, not 100"
    name, delivery, first = idle[0]
    again = judge(delivery)
    if (again.verdict, again.failed_stage) != (first.verdict, first.failed_stage):
        yield f"verdicts do not repeat: {name} {_outcome(first)}, and then {_outcome(again)}"
