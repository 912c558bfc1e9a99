"""The record that each benchmark item carries under `metadata.stagebench`."""

from typing import Literal, Self

from pydantic import Field, computed_field

from stagebench.causes import Cause, FailureClass
from stagebench.errors import Unmeasured
from stagebench.records.base import Frozen
from stagebench.records.reply import Usage

SCHEMA = 1
PASS_MARK = 80

Verdict = Literal["passed", "failed", "unmeasured", "not_needed"]
"""Only a whole trial can be not_needed: the scheduler knew enough without it."""
Mode = Literal["official", "probe"]


def table_name(family: str, series: str | None) -> str:
    return f"{family}/{series}" if series else family


class Stage(Frozen):
    name: str
    passed: bool
    seconds: float = 0


class Judgement(Frozen):
    """One pass of a test body over one delivery."""

    verdict: Verdict
    stages: list[Stage] = []
    failed_stage: str | None = None
    failure_class: FailureClass | None = None
    cause: str | None = None
    detail: str | None = None
    failed_tests: list[str] = []
    wavered: list[str] = []
    """Tests that were not about the change, and failed once but not twice."""
    score: float | None = None
    """From 0 to 100, for an episode."""
    retries: list[str] = []

    @classmethod
    def of_fault(cls, fault: Unmeasured, **fields: object) -> Self:
        blame = {"failure_class": fault.cause.blame, "cause": fault.cause, "detail": fault.detail}
        return cls.model_validate({"verdict": "unmeasured", "retries": fault.retries, **blame, **fields})


class EpisodeFacts(Frozen):
    turns: int
    calls: int
    malformed_calls: int
    reached_evidence: bool
    submitted: bool


class TeamFacts(Frozen):
    phases: list[str]
    """Those that were completed."""
    accepted: bool | None
    """The coordinator's own decision, or None if it gave none that could be read. The judge never hears of it."""
    repair_asked: bool = False
    structured_replies: int
    undecodable_before_repair: int
    undecodable_after_repair: int
    combined_tokens_per_second: float | None = None


class AgentFacts(Frozen):
    steps: int
    step_budget: int
    ended: str
    evaluable: bool
    """Whether it left a patch that could be judged."""
    discarded: list[str] = []
    """Changes to protected files, which were restored."""


class SolverFacts(Frozen):
    """What only the solver knows about an attempt."""

    fewer_turns: bool = False
    episode: EpisodeFacts | None = None
    team: TeamFacts | None = None
    agent: AgentFacts | None = None
    score: float | None = None
    generation_seconds: float | None = None


class Attempt(SolverFacts, Usage, Judgement):
    level: str | None = None
    contract: str | None = None
    code_verdict: Verdict | None = None
    """The verdict on code recovered from a broken delivery. It never changes `verdict`."""
    code_failed_stage: str | None = None
    likely_elided: list[str] = []
    seed: int | None = None
    budget: int | None = None
    reasoning_characters: int | None = None
    folder: str | None = None

    @property
    def short_budget(self) -> bool:
        return self.fewer_turns or bool(self.budget and self.max_tokens and self.max_tokens < self.budget)


class Trial(Frozen):
    """One pytest item: a model, a case and a repetition, with the whole ladder."""

    model: str
    case: str
    family: str
    series: str | None = None
    repetition: int = 1
    data_seed: int | None = None
    """For an episode. It is the same for every model."""
    mode: Mode = "official"
    probe: str | None = None
    probe_setting: str | None = None
    """What the probe fixes, such as the reasoning level."""

    @property
    def key(self) -> tuple[str, str, int, str, str]:
        return self.model, self.case, self.repetition, self.probe or self.mode, self.probe_setting or ""

    @property
    def table(self) -> str:
        """The table that this trial belongs in."""
        return table_name(self.family, self.series)


class Record(Trial):
    schema_version: int = Field(default=SCHEMA, alias="schema")
    verdict: Verdict
    attempts: list[Attempt]
    judge: str | None = None
    """A digest of the judge that gave the verdict."""
    earlier_verdicts: list[Verdict] = []
    """What it was before each re-judging, oldest first."""
    group: str | None = Field(None, exclude=True)
    """Of cases that share code. It is worked out when a run is read, since cases that are added can join groups."""

    @classmethod
    def of(cls, trial: Trial, attempts: list[Attempt], judge: str | None = None) -> Self:
        identity = {name: getattr(trial, name) for name in Trial.model_fields}
        return cls(**identity, verdict=attempts[-1].verdict, attempts=attempts, judge=judge)

    @classmethod
    def of_fault(cls, trial: Trial, fault: Unmeasured) -> Self:
        return cls.of(trial, [Attempt.of_fault(fault)])

    @classmethod
    def not_needed(cls, trial: Trial) -> Self:
        return cls.of(trial, [Attempt(verdict="not_needed", detail="the run knew enough without this trial")])

    @property
    def judged(self) -> bool:
        return self.verdict in ("passed", "failed")

    @property
    def skipped(self) -> bool:
        """Left out on purpose, by the case or by the scheduler."""
        return self.verdict == "not_needed" or self.last.cause == Cause.SKIPPED

    @property
    def last(self) -> Attempt:
        return self.attempts[-1] if self.attempts else Attempt(verdict=self.verdict)

    @property
    def code_passed(self) -> bool:
        """Whether right code was written, however it was packaged."""
        return self.verdict == "passed" or any(attempt.code_verdict == "passed" for attempt in self.attempts)

    @property
    def tokens(self) -> int | None:
        counts = [attempt.completion_tokens for attempt in self.attempts]
        return None if None in counts or not counts else sum(filter(None, counts))

    @property
    def seconds(self) -> float | None:
        times = [attempt.generation_seconds for attempt in self.attempts]
        return None if None in times or not times else round(sum(filter(None, times)), 3)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def solved_level(self) -> str | None:
        return self.last.level if self.verdict == "passed" else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tokens_to_solution(self) -> int | None:
        return self.tokens if self.verdict == "passed" else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def seconds_to_solution(self) -> float | None:
        return self.seconds if self.verdict == "passed" else None
