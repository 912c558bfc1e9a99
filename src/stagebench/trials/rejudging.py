"""Judging a run's saved replies with today's judge. No model is asked."""

from stagebench.judging.outline import Exam
from stagebench.records.base import Frozen
from stagebench.records.result import Record
from stagebench.records.sheet import CaseSheet, Sheet
from stagebench.sandbox.protocol import Sandbox
from stagebench.store.folder import RunFolder, store_record, stored_record
from stagebench.store.journal import never_ask
from stagebench.store.layout import trial_folder
from stagebench.trials.answers import examiner_for
from stagebench.trials.ladder import Bench, climb
from stagebench.trials.plan import case_sheet


class Change(Frozen):
    model: str
    case: str
    repetition: int
    probe: str | None
    before: str
    after: str


class Rejudged(Frozen):
    case: str
    sheet: CaseSheet | None = None
    refusal: str | None = None
    trials: int = 0
    changes: list[Change] = []


def _result(record: Record) -> str:
    last = record.last
    where = {"passed": f"at level {last.level}", "failed": f"at {last.failed_stage}", "unmeasured": f"({last.cause})"}
    code = f", code {last.code_verdict}" if last.code_verdict else ""
    return f"{record.verdict} {where[record.verdict]}{code}"


def rejudge_case(exam: Exam, sandbox: Sandbox, folder: RunFolder, sheet: Sheet) -> Rejudged:
    name, today = exam.case.id, case_sheet(exam, sheet.data_seed)
    if today.prompt != sheet.cases[name].prompt:
        return Rejudged(case=name, refusal="its prompt has changed, so the saved replies answer another task")
    examiners = {
        seed: examiner_for(exam, sandbox, seed) for seed in {t.data_seed for t in sheet.plan if t.case == name}
    }
    for examiner in examiners.values():
        examiner.check_reference(afresh=True)
    changes, count = [], 0
    for trial in (trial for trial in sheet.plan if trial.case == name):
        before = stored_record(folder, trial)
        after = climb(trial, Bench(examiners[trial.data_seed], sheet.models[trial.model], folder, never_ask))
        if after.last.cause == "not_asked" and len(after.attempts) == 1:
            if before and before.verdict == "unmeasured":
                store_record(folder, before.model_copy(update={"judge": today.judge}))
            if not before or before.verdict == "unmeasured":
                continue  # it never had a reply, and keeps its own cause
        count += 1
        if before:
            history = [*before.earlier_verdicts, before.verdict]
            folder.write(f"{trial_folder(trial)}/earlier-{len(history)}.json", before.model_dump_json(), durable=True)
            after = after.model_copy(update={"earlier_verdicts": history})
        store_record(folder, after)
        if (old := _result(before) if before else "not judged") != _result(after):
            where = trial.model_dump(include={"model", "case", "repetition", "probe"})
            changes.append(Change(**where, before=old, after=_result(after)))
    return Rejudged(case=name, sheet=today, trials=count, changes=changes)
