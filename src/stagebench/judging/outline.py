"""A dry round, in which no command runs. It lists a body's stages, and finds a malformed case before a run begins."""

import inspect
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

from stagebench.cases.case import REFERENCE, Case
from stagebench.cases.episode import SUBMIT, Call
from stagebench.cases.marker import check_path
from stagebench.cases.material import under
from stagebench.causes import Cause
from stagebench.errors import Unmeasured, UserError, suggest
from stagebench.judging.case_test import CaseTest
from stagebench.judging.judge import ASSERT, DELIVERY, Judge
from stagebench.judging.rounds import Round, RunRound
from stagebench.judging.runners.protocol import Runner
from stagebench.records.delivery import Delivery


class DryJudge(AbstractContextManager["DryJudge"]):
    def __init__(self, case: Case) -> None:
        self._case = case
        self.stages: list[str] = []
        self.hidden_used: set[str] = set()

    def __exit__(self, *error: object) -> None:
        """It has no sandbox to end."""

    def accept(self, delivery: Delivery) -> None:
        self._add(DELIVERY)

    def check(self, stage: str, passed: object, detail: str = "") -> None:
        self._add(stage)

    def score(self, stage: str) -> None:
        self._add(stage)
        if self._case.kind != "episode":
            raise UserError(f"the stage {stage} gives a score, which only an episode has")

    def checklists(self, stage: str, *steps: Mapping[str, str]) -> None:
        self._add(stage)
        if len(steps) != self._case.marker.steps or not all(isinstance(checks, dict) and checks for checks in steps):
            raise UserError(
                f"the stage {stage} needs a table of named commands for each step, and it has {self._case.marker.steps}"
            )
        self.hidden_used |= set(self._case.hidden)

    def run(self, stage: str, command: str, *, cwd: str = ".") -> None:
        self._add(stage)
        if not isinstance(command, str) or not command.strip():
            raise UserError(f"the stage {stage} needs a shell command, as one string")
        self._require_folder(stage, cwd, [*self._case.start, *self._case.files])

    build = run

    def tests(self, stage: str, runner: Runner, *, hidden: bool = False, ignore: Sequence[str] = ()) -> None:
        self._add(stage)
        if not isinstance(runner, Runner):
            raise UserError(f"the stage {stage} needs a runner, such as pytest_suite(), not {runner!r:.60}")
        secret = under(runner.folder, self._case.hidden) if hidden else {}
        self._require_folder(stage, runner.folder, [*self._case.start, *self._case.files, *secret])
        if hidden and not secret:
            raise UserError(f'the stage {stage} has hidden=True, but no hidden file lies under "{runner.folder}"')
        self.hidden_used |= set(secret)

    def project_tests(self, stage: str, runner: Runner, **options: object) -> None:
        inspect.signature(Judge.project_tests).bind(self, stage, runner, **options)
        if lists := [name for name, value in options.items() if isinstance(value, str) and name != "before"]:
            raise UserError(f"the stage {stage} needs a list as {lists[0]}, not one string")
        self.tests(stage, runner)
        self.hidden_used |= set(self._case.hidden)

    def _add(self, stage: str) -> None:
        if not isinstance(stage, str) or not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", stage):
            raise UserError(f"a stage's name is lower-case letters, digits and underscores, not {stage!r:.80}")
        if stage in self.stages:
            raise UserError(f"it has two stages named {stage}")
        if not self.stages and stage != DELIVERY:
            raise UserError("its body must begin with judge.accept(delivery)")
        self.stages.append(stage)

    def _require_folder(self, stage: str, folder: str, paths: list[str]) -> None:
        if folder != "." and not any(path.startswith(f"{check_path(folder)}/") for path in paths):
            raise UserError(f'the stage {stage} works in "{folder}", and the case has no such folder')


def dry_round(test: CaseTest) -> Round:
    case = test.case
    if case.kind != "episode":
        answer = case.references[REFERENCE]
        return Round(Delivery(answer) if case.kind == "files" else Delivery(replies=[*answer.values()]), DryJudge(case))
    last = [None, *case.episode().reference()][-1] if test.asserts else None
    submission = last.arguments if isinstance(last, Call) and last.name == SUBMIT else {"text": last}
    return Round(Delivery(submission=submission), DryJudge(case))


def learn_stages(test: CaseTest, run: RunRound) -> None:
    run(round := dry_round(test))
    error, case, stages = round.error, test.case, round.judge.stages
    if isinstance(error, Unmeasured) and error.cause == Cause.SKIPPED:
        test.skipped = error.detail
    elif error:
        words = error.detail if isinstance(error, Unmeasured) else f"an assert fails on the reference: {error}"
        test.malformed = words.removeprefix("the test body raised UserError: ")
    elif not stages or not (len(stages) > 1 or test.asserts or test.dependencies.asserts):
        test.malformed = (
            "its body needs judge.accept(delivery) and then a stage or an assert, or any delivery would pass"
        )
    elif unused := [path for path in case.hidden if path not in round.judge.hidden_used]:
        test.malformed = f"no stage with hidden=True reaches the hidden file {unused[0]}"
    else:
        test.stages = list(dict.fromkeys([*stages, *[ASSERT] * (test.asserts or len(stages) == 1)]))
        stoppers = test.stages[case.kind != "episode" :]
        for name in case.mutants:
            stage, dashes, _ = name.partition("--")
            if not dashes:
                test.malformed = f"the mutant {name} must be named <stage>--<name>, after the stage that stops it"
            elif stage not in stoppers and not (stage == ASSERT and test.dependencies.asserts):
                test.malformed = f"the mutant {name} names no stage that could stop it; {suggest(stage, {*stoppers})}"
