"""An agent in a repository: our plain loop with a shell, or an outside program. Its delivery is what it changed."""

from dataclasses import dataclass

from stagebench.cases.case import Case
from stagebench.cases.episode import Machine, Tools, tool
from stagebench.cases.material import encode_tree
from stagebench.cases.prompt import render
from stagebench.cases.secrets import redacted, secret_name
from stagebench.records.base import Frozen
from stagebench.records.delivery import Delivery
from stagebench.records.result import AgentFacts
from stagebench.sandbox.layers import with_agent
from stagebench.sandbox.limits import Limits
from stagebench.sandbox.machine import SandboxMachine
from stagebench.sandbox.workspace import open_workspace
from stagebench.solvers.harness import HARNESS_FOLDER, Outfit
from stagebench.solvers.patch import LARGEST_FILE, MOST_FILES, Patch, take_patch
from stagebench.solvers.protocol import Sitting, Solution
from stagebench.solvers.relay import run_outside_agent
from stagebench.solvers.tool_loop import ToolLoop

_COMMAND_SECONDS = 120
_SAVED = "patch.json"


class Shell(Tools):
    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    @tool
    def shell(self, command: str) -> str:
        """Run a shell command. Each one starts afresh in the repository's root, and long output is shortened."""
        return redacted(self._machine.run(command))

    @tool
    def submit(self) -> None:
        """Hand in the repository as it now is. This ends the job."""


class _Result(Frozen):
    patch: Patch
    steps: int
    ended: str


@dataclass(frozen=True)
class RepositoryAgent:
    outfit: Outfit

    def solve(self, case: Case, sitting: Sitting) -> Solution:
        steps = min(self.outfit.steps, sitting.max_turns or self.outfit.steps)
        # A shell does not answer the same way twice, so finished work is read back and never played again.
        if saved := sitting.journal.read(_SAVED):
            result = _Result.model_validate_json(saved)
            sitting.journal.recall()
        else:
            result = self._work(case, sitting, steps)
            sitting.journal.write(_SAVED, result.model_dump_json(), durable=True)
        patch = result.patch
        evaluable = bool(patch.files or patch.removed)
        facts = AgentFacts(
            steps=result.steps, step_budget=steps, ended=result.ended, evaluable=evaluable, discarded=patch.discarded
        )
        if evaluable:
            delivery = Delivery(patch.files, patch.removed)
        elif patch.oversized:
            detail = f"it changed more than {MOST_FILES} files, or one to more than {LARGEST_FILE >> 20} MiB"
            delivery = Delivery(contract="oversized_patch", detail=detail)
        else:
            cause = result.ended if result.ended in ("turn_limit", "context_full") else "no_patch"
            delivery = Delivery(contract=cause, detail=f"it changed no file that it may change ({result.ended})")
        return Solution(delivery, facts={"agent": facts, "fewer_turns": steps < self.outfit.steps})

    def _work(self, case: Case, sitting: Sitting, steps: int) -> _Result:
        outfit = self.outfit
        task = render(
            "agent.md",
            "solvers",
            harness=outfit,
            harness_folder=HARNESS_FOLDER,
            guidance=outfit.bare_guidance,
            task=case.task,
            requested=case.files,
            protected=case.marker.protect,
            steps=steps,
            submits=outfit.command is None,
        )
        limits = Limits(**case.marker.limits.sizes)
        visible = {path: data for path, data in case.start.items() if not (case.marker.private and secret_name(path))}
        with open_workspace(with_agent(sitting.sandbox, outfit.setup), limits) as workspace:
            workspace.write({**visible, **encode_tree({f"{HARNESS_FOLDER}/{p}": t for p, t in outfit.harness.items()})})
            before = workspace.survey()
            if outfit.command is None:
                shell = Shell(SandboxMachine(workspace, _COMMAND_SECONDS))
                outcome = ToolLoop(sitting, shell, sitting.opening(task)).run(steps)
                taken, ended = outcome.turns, outcome.ended
            else:
                taken, ended = run_outside_agent(outfit, workspace, sitting, task, steps)
            return _Result(patch=take_patch(case, workspace, before), steps=taken, ended=ended)
