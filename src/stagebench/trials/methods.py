"""Which trials a case gives for a model, and how each is solved."""

from collections.abc import Iterator
from dataclasses import dataclass

from stagebench.cases.case import Case
from stagebench.configuration import solving
from stagebench.configuration.matrix import Model
from stagebench.records.result import Trial
from stagebench.records.sheet import ModelSheet
from stagebench.solvers.agent import RepositoryAgent
from stagebench.solvers.chain import Chain
from stagebench.solvers.conversation import Conversation
from stagebench.solvers.episode import EpisodePlayer
from stagebench.solvers.harness import Outfit
from stagebench.solvers.protocol import Solver
from stagebench.solvers.single_reply import SingleReply
from stagebench.solvers.team import Team

FORCED_REASONING, TEAM, AGENT, STEP_BUDGET, GUIDANCE_TRANSFER = PROBES = (
    "forced-reasoning",
    "team",
    "agent",
    "step-budget",
    "guidance-transfer",
)
STEP_BUDGETS = ("25", "50", "100", "200")
_SEEDS_PER_RUN = 1000


@dataclass(frozen=True)
class Wishes:
    """What the command line asks for."""

    official: bool = False
    probe: str | None = None
    levels: tuple[str, ...] = ()
    repetitions: int | None = None
    data_seed: int = 0
    constrained: bool = False


def trials_for(case: Case, name: str, model: Model, wishes: Wishes) -> Iterator[Trial]:
    marker = case.marker
    if model.agent and model.agent.command and not case.repository:
        return  # an outside agent can do nothing else
    for repetition in range(1, (wishes.repetitions or case.rules.repetitions) + 1):
        trial = Trial(model=name, case=case.id, family=marker.family, series=marker.series, repetition=repetition)
        if case.kind == "episode":
            trial = trial.model_copy(update={"data_seed": _SEEDS_PER_RUN * wishes.data_seed + repetition})
        if wishes.official:
            yield trial
        for setting in _probe_settings(case, model, wishes):
            yield trial.model_copy(update={"mode": "probe", "probe": wishes.probe, "probe_setting": setting or None})


def _probe_settings(case: Case, model: Model, wishes: Wishes) -> list[str]:
    if wishes.probe == FORCED_REASONING:
        return [level for level in model.ladder if level in wishes.levels] if wishes.levels else model.ladder[-1:]
    if wishes.probe == TEAM and case.repository and case.marker.family in ("existing", "scratch"):
        return ["constrained" if wishes.constrained else "free"]
    if wishes.probe == AGENT and case.repository:
        return [""]
    if wishes.probe == STEP_BUDGET and case.repository:
        return list(STEP_BUDGETS)
    if wishes.probe == GUIDANCE_TRANSFER and case.repository and model.agent and model.agent.guidance:
        return ["without", "with"]
    return []


def levels_for(trial: Trial, case: Case, model: ModelSheet) -> list[str]:
    if trial.probe == FORCED_REASONING:
        return [str(trial.probe_setting)]
    return model.levels if case.rules.ladder and trial.mode == "official" else model.levels[:1]


def solver_for(trial: Trial, case: Case, model: ModelSheet) -> Solver:
    solver = own_solver(case)
    if trial.probe == TEAM:
        slots = solving.Team(**model.identity.get("team", {})).slots
        solver = Team(slots, constrained=trial.probe_setting == "constrained")
    elif case.repository and ("agent" in model.identity or trial.probe in (AGENT, STEP_BUDGET)):
        settings = dict(model.identity.get("agent", {}))
        if trial.probe == STEP_BUDGET:
            settings["steps"] = int(str(trial.probe_setting))
        if (trial.probe, trial.probe_setting) == (GUIDANCE_TRANSFER, "without"):
            settings["guidance"] = ""
        solver = RepositoryAgent(Outfit(**settings))
    return Chain(solver) if case.marker.steps > 1 else solver


def own_solver(case: Case) -> Solver:
    solvers: dict[str, Solver] = {"files": SingleReply(), "conversation": Conversation(), "episode": EpisodePlayer()}
    return solvers[case.kind]
