"""A chained case: each step starts from what the last one left."""

from dataclasses import dataclass, replace
from typing import Any

from stagebench.cases.case import Case
from stagebench.records.delivery import Delivery
from stagebench.records.result import AgentFacts
from stagebench.solvers.protocol import Sitting, Solution, Solver


@dataclass(frozen=True)
class Chain:
    each_step: Solver

    def solve(self, case: Case, sitting: Sitting) -> Solution:
        """The delivery holds the files after each step, under the step's number."""
        current: dict[str, str] = {}
        delivered: dict[str, str] = {}
        agents: list[AgentFacts] = []
        broken = None
        for number in range(1, len(case.tasks) + 1):
            journal = sitting.journal.within(f"step-{number}")
            solution = self.each_step.solve(case.step(number, current), replace(sitting, journal=journal))
            agents += filter(None, [solution.facts.get("agent")])
            # An agent that changes nothing may still meet a step's checks; a reply that breaks the contract cannot.
            if solution.delivery.contract != "ok" and not agents:
                broken = replace(solution.delivery, detail=f"at step {number}, {solution.delivery.detail}")
                break
            current |= solution.delivery.files
            delivered |= {f"{number}/{path}": text for path, text in current.items()}
        self._gather(sitting, number)
        facts: dict[str, Any] = {}
        if agents:
            sums = {name: sum(getattr(agent, name) for agent in agents) for name in ("steps", "step_budget")}
            facts["agent"] = agents[-1].model_copy(update={**sums, "evaluable": bool(delivered)})
        return Solution(broken or Delivery(delivered), facts=facts)

    def _gather(self, sitting: Sitting, steps: int) -> None:
        for name in ("prompt.txt", "reply.txt", "transcript.txt"):
            texts = {number: sitting.journal.read(f"step-{number}/{name}") for number in range(1, steps + 1)}
            if any(texts.values()):
                sitting.journal.write(
                    name, "\n".join(f"════ step {n} ════\n\n{text or ''}" for n, text in texts.items())
                )
