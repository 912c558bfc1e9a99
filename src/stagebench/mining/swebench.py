"""SWE-bench instances, against a local clone of their repository; and predictions in its format."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from stagebench.counts import counted
from stagebench.errors import UserError, suggest
from stagebench.languages import language_of
from stagebench.mining.change import read_change
from stagebench.mining.datasets import read_rows
from stagebench.mining.evidence import require_running
from stagebench.mining.git import NoCase
from stagebench.mining.history import changed_case, with_context
from stagebench.mining.source import Source
from stagebench.mining.swebench_ids import match_tests, names_a_test
from stagebench.mining.writer import NewCase, NewStage
from stagebench.records.result import Record
from stagebench.store.folder import RunFolder

FAMILY = "swebench"


class Instance(BaseModel):
    instance_id: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")
    base_commit: str = Field(pattern=r"^[0-9a-fA-F]{7,64}$")
    problem_statement: str
    patch: str
    test_patch: str
    FAIL_TO_PASS: list[str] = Field(min_length=1)
    PASS_TO_PASS: list[str] = []

    @field_validator("FAIL_TO_PASS", "PASS_TO_PASS", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return json.loads(value) if isinstance(value, str) else value


def swebench_cases(path: Path, source: Source, known: Callable[[str], bool]) -> Iterator[NewCase]:
    for instance in read_rows(path, Instance):
        try:
            if known(instance.instance_id):
                raise NoCase("already in the suite")
            yield _case(instance, source)
        except NoCase as rejection:
            source.say(f"Skipping {instance.instance_id}: {rejection}")


def _case(instance: Instance, source: Source) -> NewCase:
    repository, name = source.repository, instance.instance_id
    try:
        base = repository.tree(instance.base_commit)
    except NoCase:
        raise NoCase("its base commit is not in this clone") from None
    tested = repository.patched(base, instance.test_patch)
    tests = [path for path in base.keys() | tested.keys() if base.get(path) != tested.get(path)]
    change = read_change(repository, base, repository.patched(tested, instance.patch), tests)
    prepared, listed = source.environments.at(change.after()), instance.FAIL_TO_PASS + instance.PASS_TO_PASS
    # The set's own harness runs the test files that the change touches, and its lists come from that.
    files = {path for path in change.hidden if language_of(path)}
    only = sorted(files | ({entry.partition("::")[0] for entry in listed} & change.before().keys()))
    tester = source.tester(prepared)
    require_running(after := tester.run(change.after(), only))
    matches = match_tests(listed, after.findings, change.after())
    if only and not all(matches.get(entry) for entry in listed if names_a_test(entry)):
        require_running(after := tester.run(change.after(), only := []))
        matches = match_tests(listed, after.findings, change.after())
    if junk := [entry for entry in listed if not matches.get(entry) and not names_a_test(entry)]:
        source.say(f"{name}: dropping {counted(len(junk), 'listed name')} that no test has: {', '.join(junk):.300}")
    as_expected = {test for test, (kind, _) in after.findings.errors.items() if kind == "xfail"}
    passing, before = after.passed | as_expected, tester.run(change.before(), only)
    for entry in (entry for entry in listed if entry not in junk):
        if not matches.get(entry, set()) & passing:
            raise NoCase("unsound in this environment", f"with its own patch, {entry} does not pass")
        if entry in instance.FAIL_TO_PASS and matches[entry] & passing <= before.passed:
            raise NoCase("unsound in this environment", f"with its own patch, {entry} does not change")
    if not (about := sorted({test for entry in instance.FAIL_TO_PASS for test in matches.get(entry, ())} & passing)):
        raise NoCase("unsound in this environment", "FAIL_TO_PASS names no test")
    count = sorted({test for found in matches.values() for test in found} & passing)
    case = changed_case(source, prepared, change, instance.problem_statement, {})
    case = replace(
        case,
        id=name,
        family=FAMILY,
        origin=f"{name}, imported from SWE-bench.",
        stages=[NewStage("hidden_tests", {"about": about, "only": only, "count": count})],
        marker={**case.marker, "position": repository.position(instance.base_commit)},
    )
    case = with_context(source, prepared, case, change)
    source.environments.save(prepared)
    return case


def predictions(folder: RunFolder, records: list[Record], model: str | None) -> str:
    """JSON Lines, from each instance's first official pass. A broken delivery is an empty patch."""
    chosen = [r for r in records if (r.family, r.mode, r.repetition) == (FAMILY, "official", 1)]
    models = sorted({record.model for record in chosen})
    if not models:
        raise UserError(f"{folder.path} has no official result in the family {FAMILY}")
    if model is None and len(models) > 1:
        raise UserError(f"the run has several models; choose one with --model: {', '.join(models)}")
    if model not in (None, *models):
        raise UserError(f'the run has no model "{model}"; {suggest(str(model), models)}')
    lines = []
    for record in (record for record in chosen if model in (None, record.model) and record.verdict != "unmeasured"):
        patch = folder.read(f"{record.last.folder}/changes.diff") if record.last.contract == "ok" else None
        lines.append({"instance_id": record.case, "model_name_or_path": record.model, "model_patch": patch or ""})
    return "".join(json.dumps(line) + "\n" for line in lines)
