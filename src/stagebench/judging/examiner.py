"""Calls a test body, and decides whose fault a failure is."""

import platform
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property

from stagebench.cases.case import REFERENCE
from stagebench.errors import Unmeasured
from stagebench.judging.baseline import Baseline, instrument_digest, load_baseline, save_baseline
from stagebench.judging.judge import DELIVERY, Judge, Log
from stagebench.judging.outline import Exam
from stagebench.judging.stage import StageFailed
from stagebench.records.base import digest
from stagebench.records.delivery import Delivery
from stagebench.records.result import Judgement, Stage
from stagebench.sandbox.limits import Limits
from stagebench.sandbox.protocol import Sandbox
from stagebench.sandbox.workspace import open_workspace

# A timeout is judged again if the reference has become this much slower too.
_SLOWDOWN = 1.5
_DOUBTFUL = ("timeout", "sandbox", "tests_missing")


def no_log(stage: str, text: str) -> None:
    """For judgements whose stage logs nobody keeps."""


class Examiner:
    def __init__(self, exam: Exam, sandbox: Sandbox, reference: Callable[[], Delivery]) -> None:
        self.exam = exam
        self._reference = reference
        self.sandbox = sandbox
        self._baseline: Baseline | None = None
        self._fault: Unmeasured | None = None
        self._confirmed = False

    @cached_property
    def key(self) -> str:
        """Everything that the reference's result depends on."""
        place = (
            self.sandbox.name,
            self.sandbox.filesystem.id,
            platform.node(),
            platform.release(),
            self.sandbox.extras.identity,
        )
        case = self.exam.case
        return digest(self.exam.judge_digest, dict(case.references[REFERENCE]), case.seed, instrument_digest(), place)

    def check_reference(self, *, afresh: bool = False) -> Baseline:
        """Raises Unmeasured unless the reference passes on this machine."""
        if self._fault:
            raise self._fault
        if not afresh:
            self._baseline = self._baseline or load_baseline(self.key)
        if afresh or self._baseline is None:
            judgement, judge = self._call_body(self._reference(), None, no_log)
            if judgement.cause == "sandbox":
                raise Unmeasured("sandbox", judgement.detail or "")
            if judgement.verdict != "passed":
                save_baseline(self.key, None)
                where = f" at {judgement.failed_stage}" if judgement.failed_stage else ""
                self._fault = Unmeasured("reference", f"the reference fails{where}: {judgement.detail}")
                raise self._fault
            self._baseline, self._confirmed = Baseline(stages=judge.learned), True
            save_baseline(self.key, self._baseline)
        return self._baseline

    def judge(self, delivery: Delivery, log: Log = no_log) -> Judgement:
        try:
            baseline = self.check_reference()
            judgement, _ = self._call_body(delivery, baseline, log)
            if judgement.verdict == "passed" or judgement.failed_stage == DELIVERY:
                return judgement
            # The cache says that the reference passed once. No model is blamed until it is seen to pass today, nor
            # for something that the machine could have caused until it is seen to pass now.
            if self._confirmed and judgement.cause not in _DOUBTFUL:
                return judgement
            fresh = self.check_reference(afresh=True)
            if judgement.failed_stage and not self._differs(fresh, baseline, judgement.failed_stage):
                return judgement
            judgement, _ = self._call_body(delivery, fresh, log)
            stage = judgement.failed_stage if judgement.cause == "tests_missing" else None
            if stage and self.check_reference(afresh=True).stages[stage].tests != fresh.stages[stage].tests:
                raise Unmeasured("reference", "the names of its tests change from one run to the next")
            return judgement
        except Unmeasured as fault:
            return Judgement.of_fault(fault)

    def _differs(self, fresh: Baseline, old: Baseline, stage: str) -> bool:
        floor = self.exam.case.marker.limits.seconds
        slower = fresh.time_limit(stage, floor) > _SLOWDOWN * old.time_limit(stage, floor)
        return slower or fresh.stages[stage].tests != old.stages[stage].tests

    def _call_body(self, delivery: Delivery, baseline: Baseline | None, log: Log) -> tuple[Judgement, Judge]:
        limits = Limits(**self.exam.case.marker.limits.sizes)
        with ExitStack() as stack:
            judge = Judge(
                self.exam.case, baseline, lambda: stack.enter_context(open_workspace(self.sandbox, limits)), log
            )
            try:
                self.exam.body(delivery=delivery, judge=judge)
            except StageFailed:
                pass
            except AssertionError as error:
                return judge.failure or self._failed_assertion(judge, error), judge
            except Unmeasured as fault:
                return Judgement.of_fault(fault, stages=judge.stages), judge
            except OSError:
                raise  # the run's own disk, not the case
            except Exception as error:
                broken = Unmeasured("body", f"the test body raised {type(error).__name__}: {error}")
                return Judgement.of_fault(broken, stages=judge.stages), judge
        if judge.failure:
            return judge.failure, judge
        if [stage.name for stage in judge.stages] != self.exam.stages:
            skipped = Unmeasured("body", f"the test body did not run its stages: {', '.join(self.exam.stages)}")
            return Judgement.of_fault(skipped, stages=judge.stages), judge
        return Judgement(verdict="passed", stages=judge.stages, score=judge.points), judge

    def _failed_assertion(self, judge: Judge, error: AssertionError) -> Judgement:
        """A plain `assert` in a body fails the stage that comes next, or the last one."""
        index = min(len(judge.stages), len(self.exam.stages) - 1)
        name = self.exam.stages[index]
        return Judgement(
            verdict="failed",
            stages=[*judge.stages[:index], Stage(name=name, passed=False)],
            failed_stage=name,
            failure_class="model",
            cause="check_failed",
            detail=f"{error!s:.3000}" or "an assert in the test body did not hold",
        )
