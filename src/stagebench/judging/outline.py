"""A dry run of a test body, which gives its stages at collection and finds a malformed case there."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stagebench.cases.case import REFERENCE, Case
from stagebench.cases.marker import check_path
from stagebench.cases.material import under
from stagebench.errors import Refusal, suggest
from stagebench.judging.fingerprint import code_behind
from stagebench.judging.judge import DELIVERY
from stagebench.judging.runners.protocol import Runner
from stagebench.records.base import digest
from stagebench.records.delivery import Delivery

# Raised whenever a change to the judging code could change a verdict: rows judged before and after are not compared.
JUDGE_VERSION = 1

Body = Callable[..., object]


@dataclass(frozen=True)
class Exam:
    """A case with the test body that judges it."""

    case: Case
    body: Body
    stages: list[str]

    @cached_property
    def judge_digest(self) -> str:
        case = self.case
        limits = case.marker.limits.model_dump(exclude_defaults=True)
        around = [case.environment.model_dump(), dict(case.environment_files)] if case.environment else []
        code = code_behind(self.body, *filter(None, [case.marker.episode]))
        allowed = case.marker.model_dump(include={"removes", "protect"}, exclude_defaults=True)
        return digest(JUDGE_VERSION, code, dict(case.start), dict(case.hidden), limits, allowed, *around)


class _Outliner:
    def __init__(self, case: Case) -> None:
        self._case = case
        self.stages: list[str] = []
        self.hidden_used: set[str] = set()

    def accept(self, delivery: Delivery) -> None:
        self._add(DELIVERY)

    def check(self, stage: str, passed: object, detail: str = "") -> None:
        self._add(stage)

    def score(self, stage: str) -> None:
        self._add(stage)
        if self._case.kind != "episode":
            raise Refusal(f"the stage {stage} gives a score, which only an episode has")

    def checklists(self, stage: str, *steps: Mapping[str, str]) -> None:
        self._add(stage)
        if len(steps) != self._case.marker.steps or not all(isinstance(checks, dict) and checks for checks in steps):
            raise Refusal(
                f"the stage {stage} needs a table of named commands for each of {self._case.marker.steps} step(s)"
            )
        self.hidden_used |= set(self._case.hidden)

    def run(self, stage: str, command: str, *, cwd: str = ".") -> None:
        self._add(stage)
        if not isinstance(command, str) or not command.strip():
            raise Refusal(f"the stage {stage} needs a shell command, as one string")
        self._require_folder(stage, cwd, [*self._case.start, *self._case.files])

    def tests(self, stage: str, runner: Runner, *, hidden: bool = False, ignore: Sequence[str] = ()) -> None:
        self._add(stage)
        if not isinstance(runner, Runner):
            raise Refusal(f"the stage {stage} needs a runner, such as pytest_suite(), not {runner!r:.60}")
        secret = under(runner.folder, self._case.hidden) if hidden else {}
        self._require_folder(stage, runner.folder, [*self._case.start, *self._case.files, *secret])
        if hidden and not secret:
            raise Refusal(f'the stage {stage} has hidden=True, but no hidden file lies under "{runner.folder}"')
        self.hidden_used |= set(secret)

    def _add(self, stage: str) -> None:
        if not isinstance(stage, str) or not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", stage):
            raise Refusal(f"a stage's name is lower-case letters, digits and underscores, not {stage!r:.80}")
        if stage in self.stages:
            raise Refusal(f"it has two stages named {stage}")
        if not self.stages and stage != DELIVERY:
            raise Refusal("its body must begin with judge.accept(delivery)")
        self.stages.append(stage)

    def _require_folder(self, stage: str, folder: str, paths: list[str]) -> None:
        if folder != "." and not any(path.startswith(f"{check_path(folder)}/") for path in paths):
            raise Refusal(f'the stage {stage} works in "{folder}", and the case has no such folder')


def _stand_in(case: Case) -> Delivery:
    reference = case.references[REFERENCE]
    return Delivery(reference) if case.kind == "files" else Delivery(replies=list(reference.values()), submission={})


def outline(case: Case, body: Any) -> Exam:
    if sorted(inspect.signature(body).parameters) != ["delivery", "judge"]:
        raise Refusal("its body must take exactly (delivery, judge), because it is called once for each attempt")
    outliner = _Outliner(case)
    try:
        body(delivery=_stand_in(case), judge=outliner)
    except Refusal:
        raise
    except Exception as error:
        raise Refusal(f"its body fails on the reference: {type(error).__name__}: {error}") from None
    if len(outliner.stages) < 2:
        raise Refusal("its body has no stage after judge.accept(delivery), so any delivery would pass")
    if unused := [path for path in case.hidden if path not in outliner.hidden_used]:
        raise Refusal(f"no stage with hidden=True reaches the hidden file {unused[0]}")
    for name in case.mutants:
        stage, dashes, _ = name.partition("--")
        if not dashes:
            raise Refusal(f"the mutant {name} must be named <stage>--<name>, after the stage that stops it")
        stages = outliner.stages if case.kind == "episode" else outliner.stages[1:]
        if stage not in stages:
            raise Refusal(f"the mutant {name} names no stage that could stop it; {suggest(stage, stages)}")
    return Exam(case, body, outliner.stages)
