"""An agent in a repository: our plain loop with a shell, or an outside program. Its delivery is what it changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from stagebench.cases.case import Case
from stagebench.cases.episode import Machine, Tools, tool
from stagebench.cases.material import encode_tree
from stagebench.cases.prompt import render
from stagebench.cases.secrets import redacted, secret_name
from stagebench.causes import Cause
from stagebench.records.agent import AgentConfig
from stagebench.records.base import Frozen
from stagebench.records.delivery import Delivery
from stagebench.records.result import AgentFacts, SolverFacts
from stagebench.sandbox.layers import with_agent
from stagebench.sandbox.machine import SandboxMachine
from stagebench.sandbox.workspace import open_workspace
from stagebench.solvers.harness import HARNESS_FOLDER
from stagebench.solvers.patch import LARGEST_FILE, MOST_FILES, Patch, take_patch
from stagebench.solvers.protocol import AttemptContext, Solution
from stagebench.solvers.tool_loop import ToolLoop

_COMMAND_SECONDS = 120
_SAVED = "patch.json"


class AgentTools(Tools):
    def __init__(self, machine: Machine, secrets: Sequence[str] = ()) -> None:
        self._machine, self._secrets = machine, secrets

    @tool
    def shell(self, command: str) -> str:
        """Run a shell command. Each one starts afresh in the repository's root, and long output is shortened."""
        return redacted(self._machine.run(command), self._secrets)

    @tool
    def submit(self) -> None:
        """Hand in the repository as it now is. This ends the job."""


class _Result(Frozen):
    patch: Patch
    steps: int
    ended: str


@dataclass(frozen=True)
class RepositoryAgent:
    agent: AgentConfig

    def solve(self, case: Case, context: AttemptContext) -> Solution:
        steps = min(self.agent.steps, context.max_turns or self.agent.steps)
        # A shell does not answer the same way twice, so finished work is read back and never played again.
        if saved := context.journal.read(_SAVED):
            result = _Result.model_validate_json(saved)
            context.journal.recall()
        else:
            result = self._work(case, context, steps)
            context.journal.write(_SAVED, result.model_dump_json(), durable=True)
        patch = result.patch
        evaluable = bool(patch.files or patch.removed)
        facts = AgentFacts(
            steps=result.steps, step_budget=steps, ended=result.ended, evaluable=evaluable, discarded=patch.discarded
        )
        if evaluable:
            delivery = Delivery(patch.files, patch.removed)
        elif patch.oversized:
            detail = f"it changed more than {MOST_FILES} files, or one to more than {LARGEST_FILE >> 20} MiB"
            delivery = Delivery(contract=Cause.OVERSIZED_PATCH, detail=detail)
        else:
            cause = result.ended if result.ended in (Cause.TURN_LIMIT, Cause.CONTEXT_FULL) else Cause.NO_PATCH
            delivery = Delivery(contract=cause, detail=f"it changed no file that it may change ({result.ended})")
        return Solution(delivery, facts=SolverFacts(agent=facts, fewer_turns=steps < self.agent.steps))

    def _work(self, case: Case, context: AttemptContext, steps: int) -> _Result:
        agent = self.agent
        task = render(
            "agent.md",
            "solvers",
            harness=agent,
            harness_folder=HARNESS_FOLDER,
            guidance=agent.bare_guidance,
            task=case.task,
            requested=case.files,
            protected=case.marker.protect,
            steps=steps,
            submits=agent.command is None,
        )
        visible = {path: data for path, data in case.start.items() if not (case.marker.private and secret_name(path))}
        with open_workspace(with_agent(context.sandbox, agent), case.marker.limits) as workspace:
            workspace.write({**visible, **encode_tree({f"{HARNESS_FOLDER}/{p}": t for p, t in agent.harness.items()})})
            before = workspace.survey()
            if agent.command is None:
                shell = AgentTools(SandboxMachine(workspace, _COMMAND_SECONDS), context.sandbox.extras.secrets)
                outcome = ToolLoop(context, shell, context.opening(task)).run(steps)
                taken, ended = outcome.turns, outcome.ended
            else:
                from stagebench.solvers.relay import run_outside_agent  # three APIs' records are slow to load

                taken, ended = run_outside_agent(agent, workspace, context, task, steps)
            return _Result(patch=take_patch(case, workspace, before), steps=taken, ended=ended)
