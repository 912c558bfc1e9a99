"""Has a case's rounds run, and decides whose fault a failure is."""

import time
from collections.abc import Callable
from functools import cached_property

from stagebench.cases.case import REFERENCE, Case
from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.judging.baseline import Baseline, ReferenceCheck, load_baseline, place_digest, save_baseline
from stagebench.judging.case_test import CaseTest
from stagebench.judging.judge import ASSERT, DELIVERY, Judge, Log
from stagebench.judging.rounds import Round, RunRound, Source
from stagebench.judging.stage import StageFailed
from stagebench.records.base import digest
from stagebench.records.delivery import Delivery
from stagebench.records.result import Judgement, Stage
from stagebench.sandbox.protocol import Sandbox

# A timeout is judged again if the reference has become this much slower too.
_SLOWDOWN = 1.5
_DOUBTFUL = (Cause.TIMEOUT, Cause.SANDBOX, Cause.TESTS_MISSING)


def no_log(stage: str, text: str) -> None:
    """For judgements whose stage logs nobody keeps."""


class CaseRunner:
    def __init__(
        self, test: CaseTest, case: Case, sandbox: Sandbox, run: RunRound, reference: Callable[[], Delivery]
    ) -> None:
        """`case` is the test's, with this trial's data seed."""
        self.test, self.case, self.sandbox, self._run, self._reference = test, case, sandbox, run, reference
        self._known = test.references.setdefault(case.seed, ReferenceCheck())

    @cached_property
    def key(self) -> str:
        """Everything that the reference's result depends on."""
        answer = dict(self.case.references[REFERENCE])
        return digest(self.test.judge_digest, answer, self.case.seed, place_digest(self.sandbox))

    def check_reference(self, *, afresh: bool = False) -> Baseline:
        """Raises Unmeasured unless the reference passes on this machine."""
        known = self._known
        if known.fault:
            raise known.fault
        if not afresh:
            known.baseline = known.baseline or load_baseline(self.key)
        if afresh or known.baseline is None:
            judgement, round = self._round(self._reference(), None, no_log)
            if judgement.cause in (Cause.SANDBOX, Cause.SKIPPED, Cause.INTERNAL):
                raise Unmeasured(Cause(judgement.cause), judgement.detail or "")
            if judgement.verdict != "passed":
                save_baseline(self.key, None)
                where = f" at {judgement.failed_stage}" if judgement.failed_stage else ""
                known.fault = Unmeasured(Cause.REFERENCE, f"the reference fails{where}: {judgement.detail}")
                raise known.fault
            known.baseline, known.confirmed = Baseline(stages=round.judge.learned), True
            save_baseline(self.key, known.baseline)
        return known.baseline

    def judge(self, source: Source, log: Log = no_log) -> Judgement:
        try:
            baseline = self.check_reference()
            judgement, round = self._round(source, baseline, log)
            stage = judgement.failed_stage
            if judgement.cause == Cause.SKIPPED:
                self.check_reference(afresh=True)  # which raises, if the case is skipped for everyone
                raise Unmeasured(Cause.BODY, f"the test body skipped this delivery alone: {judgement.detail}")
            if judgement.verdict == "passed" or stage == DELIVERY or not isinstance(round.source, Delivery):
                return judgement
            # The cache says that the reference passed once. No model is blamed until it is seen to pass today, nor
            # for something that the machine could have caused until it is seen to pass now.
            if judgement.cause in (Cause.INTERNAL, Cause.REFERENCE) or (
                self._known.confirmed and judgement.cause not in _DOUBTFUL
            ):
                return judgement
            fresh = self.check_reference(afresh=True)
            if stage and not (stage in fresh.stages and self._differs(fresh, baseline, stage)):
                return judgement
            judgement, round = self._round(round.source, fresh, log)
            if judgement.cause == Cause.TESTS_MISSING and (stage := judgement.failed_stage):
                before, now = (set(one.stages[stage].tests) for one in (fresh, self.check_reference(afresh=True)))
                # A project's suite allows for names that change, so a steady test that is missing is the model's doing.
                steady = before & now if stage in round.judge.project_stages else set()
                if before != now and not steady.intersection(judgement.failed_tests):
                    raise Unmeasured(Cause.REFERENCE, "the names of its tests change from one run to the next")
            return judgement
        except Unmeasured as fault:
            return Judgement.of_fault(fault)

    def _differs(self, fresh: Baseline, old: Baseline, stage: str) -> bool:
        floor = self.case.marker.limits.seconds
        slower = fresh.time_limit(stage, floor) > _SLOWDOWN * old.time_limit(stage, floor)
        return slower or fresh.stages[stage].tests != old.stages[stage].tests

    def _round(self, source: Source, baseline: Baseline | None, log: Log) -> tuple[Judgement, Round]:
        judge = Judge(self.case, baseline, self.sandbox, log)
        self._run(round := Round(source, judge))
        error, names = round.error, [stage.name for stage in judge.stages]
        if isinstance(error, OSError):
            raise error
        if isinstance(error, AssertionError):
            judge.end_stage(ASSERT, time.monotonic(), StageFailed(Cause.CHECK_FAILED, f"{error!s:.3000}"))
        if judge.failure:
            return judge.failure, round
        if error is None and baseline and names != list(baseline.stages):
            error = Unmeasured(Cause.BODY, f"the test body did not run its stages: {', '.join(baseline.stages)}")
        if isinstance(error, Unmeasured):
            return Judgement.of_fault(error, stages=judge.stages), round
        asserted = [Stage(name=ASSERT, passed=True)] * (ASSERT not in names and (self.test.asserts or len(names) == 1))
        stages, wavered = judge.stages + asserted, judge.wavered[:50]
        return Judgement(verdict="passed", stages=stages, score=judge.points, wavered=wavered), round
