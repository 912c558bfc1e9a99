"""What `stagebench tune` does: check the choices, get the cases, tune, and apply."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stagebench.commands.choosing import make_cases
from stagebench.commands.output import say
from stagebench.commands.running import OWN_SUITE, consent
from stagebench.commands.sourcing import refuse_inside
from stagebench.configuration.files import read_text
from stagebench.configuration.matrix import Matrix
from stagebench.configuration.suite import Suite, current_suite
from stagebench.errors import UserError
from stagebench.mining.command import parse_command
from stagebench.mining.source import SourceOptions
from stagebench.records.agent import AgentConfig
from stagebench.sandbox.choice import ready_sandbox, set_up_sandbox
from stagebench.serving.allowance import Allowance
from stagebench.serving.provision import provision
from stagebench.solvers.harness import load_agent_config
from stagebench.store.folder import RunFolder
from stagebench.trials.jobs import Job, Material
from stagebench.trials.pytest_run import run_job
from stagebench.tuning.closing import file_lines, verdict_lines
from stagebench.tuning.decision import TuningResult
from stagebench.tuning.layout import GUIDANCE_FILE, PLAN, REPLACED
from stagebench.tuning.outputs import install
from stagebench.tuning.plan import Choices, begin, require_usable
from stagebench.tuning.session import Session, TuningSetup
from stagebench.tuning.tune import INTERRUPTED, Tuning


@dataclass(frozen=True)
class CaseOrigin:
    selection: Sequence[str]
    """pytest's options for the cases."""
    repo: Path | None
    into: Path | None
    max_cases: int | None
    options: SourceOptions


class TuneCommand:
    def __init__(
        self, matrix: Matrix, choices: Choices, origin: CaseOrigin, run_dir: Path, against: str | None, *, apply: bool
    ) -> None:
        """Refuses whatever can be refused without a model or a case."""
        self._matrix, self._choices, self._origin, self._against, self._apply = matrix, choices, origin, against, apply
        self._folder, self._entry = RunFolder(run_dir), matrix.where(choices.model)
        self._resumes = (self._folder.path / PLAN).exists()
        self._names = matrix.named([name for name in (choices.model, choices.improver, against) if name is not None])
        own = getattr(matrix.models[choices.model].agent, choices.kind, None)
        self._own = matrix.resolve(own) if own else None
        self._original = self._read_original()
        require_usable(self._folder)
        if choices.plant:
            parse_command(choices.plant)
        if against:
            load_agent_config(matrix, against)
        if apply and not own:
            raise UserError(f"--apply needs a place to write to: give {self._entry} an agent.{choices.kind}")
        for text in choices.lock or []:
            if not text.strip() or not any(
                text.lower() in file.lower() for file in choices.files_of(self._original).values()
            ):
                raise UserError(f'--lock "{text}" matches no line of the {choices.kind}')
        if origin.repo:
            refuse_inside(origin.repo, self._folder.path)
            for name in self._names:
                matrix.require_private(name, f"the code of {origin.repo}")

    def _read_original(self) -> AgentConfig:
        """An entry that names no guidance starts from the repository's own."""
        agent, repo = load_agent_config(self._matrix, self._choices.model), self._origin.repo
        named = getattr(self._matrix.models[self._choices.model].agent, "guidance", None)
        if not named and repo and (path := repo.expanduser() / GUIDANCE_FILE).is_file():
            say(f"The guidance is {path}, since {self._choices.model} names none")
            return agent.model_copy(update={"guidance": read_text(path)})
        return agent

    def run(self, back_end: str, budgets: Allowance, hours: float | None, *, yes: bool) -> TuningResult:
        choices, matrix, folder = self._choices, self._matrix, self._folder
        (back_end,) = set_up_sandbox([back_end], say, yes=yes)
        provision(matrix, self._names, consent(yes, say), say)
        deadline, sandbox = time.monotonic() + 3600 * (hours or math.inf), ready_sandbox(back_end, say)
        with folder.locked():
            suite = self._suite(back_end, hours)
            original, sides, search = begin(folder, choices, matrix, self._original, self._cases(suite))
            setup = TuningSetup(suite, matrix, choices, sandbox, budgets, deadline, self._against)
            decision, files = Tuning(Session(folder, setup, search, say), original, sides).run()
            say("\n".join(["", *verdict_lines(decision)]))
            applied = False
            try:
                if self._apply and self._own and decision.adopted and decision.unfinished != INTERRUPTED:
                    install(files, choices.files_of(original), self._own, folder.path / REPLACED)
                    applied = True
            finally:
                say("\n".join(file_lines(decision, folder.path, self._entry, self._own, applied)))
        return decision

    def _suite(self, back_end: str, hours: float | None) -> Suite:
        """Once the cases are split, no more are made."""
        origin = self._origin
        suite = Suite((origin.into or self._folder.path / OWN_SUITE).expanduser().absolute())
        if origin.repo and not self._resumes:
            make_cases(origin.repo, suite, origin.options, back_end, hours, say, origin.max_cases)
        return suite if origin.repo or (self._resumes and suite.bench_tests.is_dir()) else current_suite()

    def _cases(self, suite: Suite) -> list[Material]:
        if not (cases := run_job(suite, Job(name="material"), Material, self._origin.selection)):
            advice = "The counts above say why" if self._origin.repo else "--repo PATH makes some from a repository"
            raise UserError(f"{suite.root} has no repository case to tune on. {advice}")
        for name in self._names if any(case.private for case in cases) else ():
            self._matrix.require_private(name, "private cases")
        return cases
