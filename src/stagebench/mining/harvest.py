"""Putting new cases into a suite, each verified before it counts, and counting what gave none."""

from collections import Counter
from collections.abc import Callable, Sequence

from stagebench.cases.marker import UNVERIFIED
from stagebench.configuration.suite import Suite
from stagebench.mining.writer import CaseWriter
from stagebench.trials.jobs import Job
from stagebench.trials.pytest_run import run_job, workers_for
from stagebench.trials.verification import Verification


def verify_cases(
    suite: Suite, family: str, cases: Sequence[str], back_end: str, show: Callable[[Verification], None] | None = None
) -> dict[str, str | None]:
    """The first fault of each, or None if it is sound. One on which the sandbox failed stays UNVERIFIED."""
    paths = [str(CaseWriter(suite).test_file(case, family)) for case in cases]
    options = [f"--sandbox={back_end}", *workers_for(len(cases) // 2)]
    results = run_job(suite, Job(name="verify"), Verification, options, show, paths) if cases else []
    return {result.case: _first_fault(result) for result in results}


def _first_fault(result: Verification) -> str | None:
    if result.sandbox_failed:
        return UNVERIFIED
    return result.faults[0].partition("\n")[0][:300] if result.faults else None


def summary(heading: str, reasons: Counter[str]) -> str:
    return "\n".join(
        [heading if reasons else f"{heading} none", *(f"{count:6}  {why}" for why, count in reasons.most_common())]
    )
