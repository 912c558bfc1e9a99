"""Team mode: one model in five roles, each with its own history and budget, through up to seven phases."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator

from stagebench.cases.case import Case
from stagebench.cases.excerpts import excerpt, ranges_after
from stagebench.cases.material import as_text
from stagebench.cases.prompt import case_prompt, render, shown_ranges
from stagebench.causes import Cause
from stagebench.deliveries.contract import answer_text
from stagebench.deliveries.formats import Excerpts, file_blocks
from stagebench.records.delivery import Delivery
from stagebench.records.reply import Reply
from stagebench.records.result import SolverFacts, TeamFacts
from stagebench.solvers.protocol import AttemptContext, Message, Solution, transcript
from stagebench.solvers.single_reply import exact_start
from stagebench.solvers.structured import (
    Decoding,
    Reader,
    SchemaIfSupported,
    Undecodable,
    exchange,
    json_reader,
    response_format,
    saved_reply,
    schema_of,
)

M = TypeVar("M", bound=BaseModel)
NO_CHANGES = "NO CHANGES"
# The roles that write code have the family's budget.
_BUDGETS = {"coordinator": 8192, "reviewer": 8192}


class Plan(BaseModel):
    steps: list[str]
    risks: list[str]


class Subtask(BaseModel):
    files: list[str]
    instructions: str


class Decomposition(BaseModel):
    subtasks: list[Subtask]


class ReviewFinding(BaseModel):
    severity: Literal["blocker", "major", "minor"]
    file: str
    description: str


class Review(BaseModel):
    findings: list[ReviewFinding]
    repair: Annotated[bool, BeforeValidator(lambda given: False if given is None else given)]


class Acceptance(BaseModel):
    accept: bool
    reason: str


@dataclass
class Role:
    name: str
    history: list[Message] = field(default_factory=list)
    decoding: Decoding = field(default_factory=Decoding)
    replies: list[Reply] = field(default_factory=list)


@dataclass(frozen=True)
class TeamSolver:
    slots: int
    constrained: bool = False

    def solve(self, case: Case, context: AttemptContext) -> Solution:
        if context.journal.ask_model and not self.constrained:
            context.journal.ask_model = SchemaIfSupported(context.journal.ask_model)
        return _Work(self, case, context).solution()


class _Work:
    def __init__(self, team: TeamSolver, case: Case, context: AttemptContext) -> None:
        self._team, self._case, self._context = team, case, context
        self._roles: dict[str, Role] = {}
        self._phases: list[str] = []
        self._files: dict[str, str] = {}
        self._accepted: bool | None = None
        self._repair_asked = False
        self._build_seconds: float | None = None

    def solution(self) -> Solution:
        stopped = ""
        try:
            self._run_phases()
        except Undecodable as fault:
            done = f"after the phase {self._phases[-1]}" if self._phases else "in its first phase"
            stopped = f"the team stopped {done}, at a reply that could not be used: {fault}"
        finally:
            roles = sorted(self._roles.items())
            whole = "\n".join(f"════ {name} ════\n\n{transcript(role.history)}" for name, role in roles)
            self._context.journal.write("transcript.txt", whole)
        if "build" in self._phases:
            return Solution(Delivery(self._files, self._case.marker.removes), facts=self._facts())
        return Solution(Delivery(contract=Cause.UNDECODABLE, detail=stopped), facts=self._facts())

    def _run_phases(self) -> None:
        plan = self._structured("coordinator", "plan", Plan)
        self._phases.append("plan")
        parts = self._structured(
            "integrator", "decompose", Decomposition, self._covers, plan=plan, slots=self._team.slots
        )
        self._phases.append("decompose")
        self._build(parts.subtasks)
        self._phases.append("build")
        self._files |= self._code("integrator", "integrate", self._case.files, whole=False)
        self._phases.append("integrate")
        review = self._structured("reviewer", "review", Review)
        self._phases.append("review")
        if review.repair:
            self._repair_asked = True
            self._files |= self._code("repairer", "repair", self._case.files, whole=False, review=review)
            self._phases.append("repair")
        self._accepted = self._structured("coordinator", "decide", Acceptance, review=review).accept
        self._phases.append("decide")

    def _covers(self, parts: Decomposition) -> None:
        given = sorted(path for subtask in parts.subtasks for path in subtask.files)
        if given != sorted(self._case.files) or not all(subtask.files for subtask in parts.subtasks):
            raise Undecodable(f"each of these files must be in exactly one subtask: {', '.join(self._case.files)}")

    def _build(self, subtasks: list[Subtask]) -> None:
        started, journal = time.monotonic(), self._context.journal
        pool = ThreadPoolExecutor(self._team.slots)
        try:
            builds = [
                pool.submit(
                    self._code, f"builder-{number}", "build", subtask.files, whole=True, subtask=subtask, all=subtasks
                )
                for number, subtask in enumerate(subtasks, start=1)
            ]
            for build in builds:
                build.exception()  # every builder finishes, and saves its reply, before any fault is raised
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        if not journal.replayed:
            journal.write("build-seconds.txt", str(time.monotonic() - started))
        # Replies that were read back from disk took no time, so only a figure from the day they were made is true.
        self._build_seconds = float(journal.read("build-seconds.txt") or 0) or None
        for build in builds:
            self._files |= build.result()

    def _structured(self, role: str, phase: str, shape: type[M], *check: Any, **values: Any) -> M:
        schema = json.dumps(schema_of(shape))
        return self._turn(role, phase, json_reader(shape, *check), response_format(shape), schema=schema, **values)  # type: ignore[no-any-return]

    def _code(self, role: str, phase: str, paths: list[str], *, whole: bool, **values: Any) -> dict[str, str]:
        current = exact_start(self._case) | self._files
        start, whole = {path: current[path] for path in paths}, whole and self._case.format.whole

        def read(reply: Reply, repair: bool) -> dict[str, str]:
            reading = self._case.format.read(reply.text, start, reply.usage.finish_reason, self._shown())
            files = reading.recovered or {}
            enough = set(files) == set(paths) if whole else bool(files)
            if enough and (repair or reading.contract in ("ok", "missing_file")):
                return files
            if not whole and reading.contract == "no_files" and NO_CHANGES in answer_text(reply.text).upper():
                return {}
            raise Undecodable(reading.detail)

        return self._turn(role, phase, read, None, **values)  # type: ignore[no-any-return]

    def _texts(self) -> dict[str, str]:
        """The team's files as its members are shown them."""
        if self._case.format.whole:
            return self._files
        files = {path: text for path, text in exact_start(self._case).items() if text} | self._files
        return {path: as_text(text.encode(errors="replace")) or "" for path, text in files.items()}

    def _shown(self) -> Excerpts:
        """The job's excerpts, widened by whatever the team has changed."""
        start, ranges = self._case.requested, shown_ranges(self._case)
        texts = self._texts().items()
        return {path: ranges_after(start[path], text, ranges[path]) for path, text in texts if path in ranges}

    def _listing(self) -> str:
        shown = self._shown()
        return "\n".join(
            excerpt(path, text, shown[path], outline=False) if path in shown else file_blocks({path: text})
            for path, text in self._texts().items()
        )

    def _turn(self, name: str, phase: str, read: Reader[Any], form: dict[str, Any] | None, **values: Any) -> Any:
        role = self._roles.setdefault(name, Role(name))
        earlier = len(role.replies)
        brief = "" if role.history else case_prompt(self._case)
        values |= {"files": self._listing(), "whole": self._case.format.whole, "no_changes": NO_CHANGES}
        words = render("team.md", "solvers", phase=phase, brief=brief, **values)
        role.history += [{"role": "user", "content": words}] if role.history else self._context.opening(words)

        def ask(history: list[Message]) -> Reply:
            budget = min(_BUDGETS.get(name, self._context.budget), self._context.budget)
            # A free first try measures how the model writes JSON by itself. Its second try has the schema.
            held = self._team.constrained or len(role.replies) > earlier
            role.replies.append(self._context.ask(history, name, budget=budget, response_format=form if held else None))
            return role.replies[-1]

        def saved_next() -> Reply | None:
            return saved_reply(self._context.journal, name, len(role.replies) + 1) if form else None

        return exchange(ask, role.history, read, role.decoding, saved_next)

    def _facts(self) -> SolverFacts:
        roles = self._roles.values()
        building = [reply.usage for role in roles if role.name.startswith("builder") for reply in role.replies]
        others = [reply.usage for role in roles if not role.name.startswith("builder") for reply in role.replies]
        written, seconds = sum(usage.completion_tokens or 0 for usage in building), self._build_seconds
        team = TeamFacts(
            phases=self._phases,
            accepted=self._accepted,
            repair_asked=self._repair_asked,
            structured_replies=sum(role.decoding.replies for role in roles),
            undecodable_before_repair=sum(role.decoding.failed_before_repair for role in roles),
            undecodable_after_repair=sum(role.decoding.failed_after_repair for role in roles),
            combined_tokens_per_second=round(written / seconds, 1) if written and seconds else None,
        )
        # Builders overlap, so their times do not add up.
        whole = round(seconds + sum(usage.generation_seconds or 0 for usage in others), 3) if seconds else None
        return SolverFacts(team=team, generation_seconds=whole)
