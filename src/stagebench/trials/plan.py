"""The manifest of a new run, and whether it may continue an earlier one."""

import json
import shlex
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from stagebench.cases.prompt import case_prompt
from stagebench.errors import UserError
from stagebench.judging.case_test import CaseTest
from stagebench.records.base import digest
from stagebench.records.manifest import CaseManifest, Hardware, Manifest, ModelManifest, RigManifest
from stagebench.records.result import Trial
from stagebench.sandbox.filesystem import TOOLCHAINS
from stagebench.sandbox.protocol import Sandbox


def _plainly(content: bytes) -> object:
    """An SQLite file holds its library's version, so its rows stand for it."""
    if not content.startswith(b"SQLite format 3"):
        return content
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(content)
        return list(connection.iterdump())


def case_manifest(test: CaseTest, data_seed: int) -> CaseManifest:
    case = test.case
    data = [data_seed, {p: _plainly(d) for p, d in case.episode().start().items()}] if case.kind == "episode" else []
    return CaseManifest(
        family=case.marker.family,
        series=case.marker.series,
        stages=test.stages,
        ladder=case.family.ladder,
        repository=case.repository,
        separate=case.marker.separate,
        uses_tools=case.kind == "episode",
        note=case.marker.note,
        title=case.marker.title,
        source=case.source,
        generated=case.marker.tree is not None,
        functions=[f"{case.source}:{name}" for name in case.marker.functions],
        difficulty=case.marker.difficulty,
        prompt=digest(case_prompt(case), case.family.budget, *data),
        judge=test.judge_digest,
    )


def toolchain_versions(sandbox: Sandbox) -> dict[str, str]:
    return {name: sandbox.filesystem.packages[name] for name in TOOLCHAINS}


def new_manifest(
    plan: list[Trial],
    tests: Mapping[str, CaseTest],
    official: Iterable[str],
    models: Mapping[str, ModelManifest],
    rigs: Mapping[str, RigManifest],
    sandbox: Sandbox,
    data_seed: int,
) -> Manifest:
    """`exams` is the whole suite, and `official` names those that count towards full coverage."""
    suite: dict[str, list[str]] = {}
    for name in sorted(official):
        suite.setdefault(tests[name].case.marker.table, []).append(name)
    return Manifest(
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        stagebench=version("stagebench"),
        machine=Hardware.of_this_machine(),
        rigs=dict(rigs),
        data_seed=data_seed,
        sandbox=sandbox.name,
        packages=toolchain_versions(sandbox),
        suite_cases=suite,
        models=dict(models),
        cases={name: case_manifest(tests[name], data_seed) for name in dict.fromkeys(trial.case for trial in plan)},
        plan=plan,
        defective={name: reason for name, test in tests.items() if (reason := test.case.marker.defective)},
    )


def with_whole_digests(earlier: Manifest, tests: Mapping[str, CaseTest], say: Callable[[str], None]) -> Manifest:
    """The first release's digests missed some of what a body uses, so such a case is judged again."""
    cases = dict(earlier.cases)
    for name, test in tests.items():
        if name in cases and cases[name].judge == test.digests[0] != test.judge_digest:
            say(f"{name} is judged again from its saved replies: this run did not record all that its body uses")
            cases[name] = cases[name].model_copy(update={"judge": test.judge_digest})
    return earlier.model_copy(update={"cases": cases})


def continued(earlier: Manifest, new: Manifest, folder: Path) -> Manifest:
    """The two as one run. Models and cases may be added; nothing that shaped a stored result may have changed."""
    if changes := list(_changes(earlier, new)):
        listed = "".join(f"\n  {change}" for change in changes[:20])
        raise UserError(
            f"{folder} cannot be resumed, because since it began:{listed}\nUndo that, or use another --run-dir."
        )
    if judges := list(_judge_changes(earlier, new)):
        again = shlex.join(["stagebench", "rejudge", str(folder)])
        listed = "".join(f"\n  {change}" for change in judges[:20])
        raise UserError(f"{folder} cannot be resumed, because since it began:{listed}\nRun first: {again}")
    served = {name: {"serving": m.serving, "team_serving": m.team_serving} for name, m in earlier.models.items()}
    models = {name: model.model_copy(update=served.get(name)) for name, model in new.models.items()}
    # A run keeps the protocol that it began with, even if its family has since gained a ladder.
    ladders = {name: {"ladder": case.ladder} for name, case in earlier.cases.items()}
    cases = {name: case.model_copy(update=ladders.get(name)) for name, case in new.cases.items()}
    groups = {**earlier.suite_cases, **new.suite_cases}
    return new.model_copy(
        update={
            "started": earlier.started,
            "rigs": earlier.rigs | new.rigs,
            "sandbox": ", ".join(sorted({*earlier.sandbox.split(", "), new.sandbox})),
            "suite_cases": {g: sorted({*earlier.suite_cases.get(g, []), *new.suite_cases.get(g, [])}) for g in groups},
            "models": earlier.models | models,
            "cases": earlier.cases | cases,
            "plan": list({trial.key: trial for trial in earlier.plan + new.plan}.values()),
            "race": earlier.race if all(trial.probe for trial in new.plan) else None,
            "defective": earlier.defective | new.defective,
        }
    )


def _changes(earlier: Manifest, new: Manifest) -> Iterator[str]:
    def shown(value: object) -> str:
        return "unset" if value is None else f"{json.dumps(value, ensure_ascii=False):.80}"

    for name in sorted(earlier.models.keys() & new.models.keys()):
        for key, before, now in earlier.models[name].identity.changes(new.models[name].identity):
            yield f"the model {name} changed its {key}: {shown(before)} became {shown(now)}"
    if earlier.data_seed != new.data_seed:
        yield f"--data-seed was {earlier.data_seed}, and is {new.data_seed}"
    for name in sorted(earlier.rigs.keys() & {model.rig for model in new.models.values() if model.rig is not None}):
        if (old := earlier.rigs[name].machine.processor) != (found := new.rigs[name].machine.processor):
            yield f"the rig {name} changed its machine: {old} became {found}".replace("  ", " ")
    for name in sorted(earlier.cases.keys() & new.cases.keys()):
        for fact in ("prompt", "family", "series"):
            if getattr(earlier.cases[name], fact) != getattr(new.cases[name], fact):
                yield f"the case {name} changed its {fact}"


def _judge_changes(earlier: Manifest, new: Manifest) -> Iterator[str]:
    for name in sorted(earlier.cases.keys() & new.cases.keys()):
        if earlier.cases[name].judge != new.cases[name].judge:
            yield f"the case {name} changed its judge: its body, its tests or its limits"
    for name in sorted(earlier.packages.keys() & new.packages.keys()):
        if earlier.packages[name] != new.packages[name]:
            yield f"the toolchain {name} changed: {earlier.packages[name]} became {new.packages[name]}"
