"""The measurement sheet of a new run, and whether it may continue an earlier one."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from stagebench.cases.prompt import case_prompt
from stagebench.configuration.machine import machine_facts
from stagebench.errors import Refusal
from stagebench.judging.outline import Exam
from stagebench.records.base import digest
from stagebench.records.result import Trial, group_name
from stagebench.records.sheet import CaseSheet, Machine, ModelSheet, RigSheet, Sheet
from stagebench.sandbox.filesystem import TOOLCHAINS
from stagebench.sandbox.protocol import Sandbox


def _plainly(content: bytes) -> object:
    """An SQLite file holds its library's version, so its rows stand for it."""
    if not content.startswith(b"SQLite format 3"):
        return content
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(content)
        return list(connection.iterdump())


def case_sheet(exam: Exam, data_seed: int) -> CaseSheet:
    case = exam.case
    data = [data_seed, {p: _plainly(d) for p, d in case.episode().start().items()}] if case.kind == "episode" else []
    return CaseSheet(
        family=case.marker.family,
        series=case.marker.series,
        stages=exam.stages,
        ladder=case.rules.ladder,
        repository=case.repository,
        separate=case.marker.separate,
        uses_tools=case.kind == "episode",
        note=case.marker.note,
        prompt=digest(case_prompt(case), case.rules.budget, *data),
        judge=exam.judge_digest,
    )


def toolchain_versions(sandbox: Sandbox) -> dict[str, str]:
    return {name: sandbox.filesystem.packages[name] for name in TOOLCHAINS}


def new_sheet(
    plan: list[Trial],
    exams: Mapping[str, Exam],
    official: Iterable[str],
    models: Mapping[str, ModelSheet],
    rigs: Mapping[str, RigSheet],
    sandbox: Sandbox,
    data_seed: int,
) -> Sheet:
    """`exams` is the whole suite, and `official` names those that count towards full coverage."""
    suite: dict[str, list[str]] = {}
    for marker in (exams[name].case.marker for name in sorted(official)):
        suite.setdefault(group_name(marker.family, marker.series), []).append(marker.id)
    return Sheet(
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        stagebench=version("stagebench"),
        machine=Machine.model_validate(machine_facts()),
        rigs=dict(rigs),
        data_seed=data_seed,
        sandbox=sandbox.name,
        packages=toolchain_versions(sandbox),
        suite_cases=suite,
        models=dict(models),
        cases={name: case_sheet(exams[name], data_seed) for name in dict.fromkeys(trial.case for trial in plan)},
        plan=plan,
        defective={name: reason for name, exam in exams.items() if (reason := exam.case.marker.defective)},
    )


def continued(earlier: Sheet, new: Sheet, folder: Path) -> Sheet:
    """The two as one run. Models and cases may be added; nothing that shaped a stored result may have changed."""
    if changes := list(_changes(earlier, new)):
        listed = "".join(f"\n  {change}" for change in changes[:20])
        raise Refusal(
            f"{folder} cannot be resumed, because since it began:{listed}\nUndo that, or use another --run-dir."
        )
    if judges := list(_judge_changes(earlier, new)):
        listed = "".join(f"\n  {change}" for change in judges[:20])
        raise Refusal(
            f"{folder} cannot be resumed, because since it began:{listed}\nRun first: stagebench rejudge {folder}"
        )
    served = {name: {"serving": m.serving, "team_serving": m.team_serving} for name, m in earlier.models.items()}
    models = {name: model.model_copy(update=served.get(name)) for name, model in new.models.items()}
    groups = {**earlier.suite_cases, **new.suite_cases}
    return new.model_copy(
        update={
            "started": earlier.started,
            "rigs": earlier.rigs | new.rigs,
            "sandbox": ", ".join(sorted({*earlier.sandbox.split(", "), new.sandbox})),
            "suite_cases": {g: sorted({*earlier.suite_cases.get(g, []), *new.suite_cases.get(g, [])}) for g in groups},
            "models": earlier.models | models,
            "cases": earlier.cases | new.cases,
            "plan": list({trial.key: trial for trial in earlier.plan + new.plan}.values()),
            "defective": earlier.defective | new.defective,
        }
    )


def _changes(earlier: Sheet, new: Sheet) -> Iterator[str]:
    def shown(value: object) -> str:
        return "unset" if value is None else f"{json.dumps(value, ensure_ascii=False):.80}"

    for name in sorted(earlier.models.keys() & new.models.keys()):
        before, now = earlier.models[name].identity, new.models[name].identity
        for key in sorted(before.keys() | now.keys()):
            if before.get(key) != now.get(key):
                yield f"the model {name} changed its {key}: {shown(before.get(key))} became {shown(now.get(key))}"
    if earlier.data_seed != new.data_seed:
        yield f"--data-seed was {earlier.data_seed}, and is {new.data_seed}"
    for name in sorted(earlier.rigs.keys() & {model.rig for model in new.models.values() if model.rig is not None}):
        if (old := earlier.rigs[name].machine.processor) != (found := new.rigs[name].machine.processor):
            yield f"the rig {name} changed its machine: {old} became {found}".replace("  ", " ")
    for name in sorted(earlier.cases.keys() & new.cases.keys()):
        for fact in ("prompt", "family", "series"):
            if getattr(earlier.cases[name], fact) != getattr(new.cases[name], fact):
                yield f"the case {name} changed its {fact}"


def _judge_changes(earlier: Sheet, new: Sheet) -> Iterator[str]:
    for name in sorted(earlier.cases.keys() & new.cases.keys()):
        if earlier.cases[name].judge != new.cases[name].judge:
            yield f"the case {name} changed its judge: its body, its tests or its limits"
    for name in sorted(earlier.packages.keys() & new.packages.keys()):
        if earlier.packages[name] != new.packages[name]:
            yield f"the toolchain {name} changed: {earlier.packages[name]} became {new.packages[name]}"
