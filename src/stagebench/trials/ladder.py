"""One trial: the lowest level first, and one level up after each failure."""

from collections.abc import Callable
from dataclasses import dataclass

from stagebench.errors import Unmeasured
from stagebench.judging.examiner import Examiner
from stagebench.records.delivery import Delivery
from stagebench.records.result import Attempt, Record, Trial
from stagebench.records.sheet import ModelSheet
from stagebench.solvers.protocol import Sitting, Solution
from stagebench.store.folder import store_record, stored_record
from stagebench.store.journal import Ask, Journal
from stagebench.store.layout import Shelf, attempt_folder
from stagebench.trials.attempt import assess
from stagebench.trials.methods import levels_for, solver_for

STORAGE = "storage"
_SEEDS_PER_REPETITION = 1000


@dataclass(frozen=True)
class Bench:
    """Everything that a trial works with."""

    examiner: Examiner
    model: ModelSheet
    shelf: Shelf
    ask: Ask
    release: Callable[[], None] = lambda: None
    """Gives up the model's slot, so that the next delivery is generated while this one is judged."""


def run_trial(trial: Trial, bench: Bench) -> Record:
    """The stored record if the trial was measured before; else a new one, made without asking for any saved reply."""
    try:
        record = stored_record(bench.shelf, trial)
        if record is None or record.verdict == "unmeasured" or record.judge != bench.examiner.exam.judge_digest:
            earlier = record.earlier_verdicts if record else []
            record = climb(trial, bench).model_copy(update={"earlier_verdicts": earlier})
            store_record(bench.shelf, record)
    except OSError as error:
        detail = f"a file could not be saved or read: {error}. Mend that, and resume with the same --run-dir"
        return Record.of_fault(trial, Unmeasured(STORAGE, detail))
    return record


def climb(trial: Trial, bench: Bench) -> Record:
    exam = bench.examiner.exam
    try:
        bench.examiner.check_reference()
    except Unmeasured as fault:
        return Record.of_fault(trial, fault)
    attempts = []
    for number, level in enumerate(levels_for(trial, exam.case, bench.model), start=1):
        attempts.append(_attempt(trial, bench, number, level))
        if attempts[-1].verdict != "failed":
            break
    return Record.of(trial, attempts, exam.judge_digest)


def _attempt(trial: Trial, bench: Bench, number: int, level: str) -> Attempt:
    case, entry, folder = bench.examiner.exam.case, bench.model.identity, attempt_folder(trial, number)
    seed = entry.get("seed", 1) + _SEEDS_PER_REPETITION * (trial.repetition - 1) + bench.model.levels.index(level)
    journal = Journal(bench.shelf, folder, bench.ask)
    wording = {key: entry[key] for key in ("system", "instruction", "max_turns") if key in entry}
    sitting = Sitting(journal, bench.examiner.sandbox, level, seed, case.rules.budget, **wording)
    solution = Solution(Delivery())
    try:
        try:
            solution = solver_for(trial, case, bench.model).solve(case, sitting)
        finally:
            bench.release()
        attempt = assess(bench.examiner, solution, journal.write)
    except Unmeasured as fault:
        attempt = Attempt.of_fault(fault)
    usage = journal.usage()
    fields = {**dict(usage), "retries": usage.retries + attempt.retries, "level": level, "seed": seed}
    fields |= {"budget": case.rules.budget, "folder": folder}
    fields["reasoning_characters"] = sum(len(reply.reasoning) for reply in journal.replies)
    if attempt.verdict != "unmeasured":
        fields |= solution.facts
    leaked = sorted({token for reply in journal.replies for token in reply.leaked_tokens})
    files = solution.delivery.files
    harmless = files and not any(token in text for token in leaked for text in files.values())
    if leaked and attempt.failure_class in ("format", "model") and not harmless:
        detail = f"the server leaks control tokens into answers ({' '.join(leaked)}), and {attempt.detail}"
        fields |= {"verdict": "unmeasured", "failure_class": "instrument", "cause": "leaked_tokens", "detail": detail}
    return attempt.model_copy(update=fields)
