"""Which trials a case gives for a model, and how each is solved."""

from collections.abc import Iterator
from dataclasses import dataclass

from stagebench.cases.case import Case
from stagebench.configuration.matrix import Model
from stagebench.records.result import Trial
from stagebench.records.sheet import ModelSheet
from stagebench.solvers.conversation import Conversation
from stagebench.solvers.episode import EpisodePlayer
from stagebench.solvers.protocol import Solver
from stagebench.solvers.single_reply import SingleReply

FORCED_REASONING = "forced-reasoning"
_SEEDS_PER_RUN = 1000
PROBES = (FORCED_REASONING,)


@dataclass(frozen=True)
class Wishes:
    """What the command line asks for."""

    official: bool = False
    probe: str | None = None
    levels: tuple[str, ...] = ()
    repetitions: int | None = None
    data_seed: int = 0


def trials_for(case: Case, name: str, model: Model, wishes: Wishes) -> Iterator[Trial]:
    marker = case.marker
    for repetition in range(1, (wishes.repetitions or case.rules.repetitions) + 1):
        trial = Trial(model=name, case=case.id, family=marker.family, series=marker.series, repetition=repetition)
        if case.kind == "episode":
            trial = trial.model_copy(update={"data_seed": _SEEDS_PER_RUN * wishes.data_seed + repetition})
        if wishes.official:
            yield trial
        for setting in _probe_settings(case, model, wishes):
            yield trial.model_copy(update={"mode": "probe", "probe": wishes.probe, "probe_setting": setting})


def _probe_settings(case: Case, model: Model, wishes: Wishes) -> list[str]:
    if wishes.probe == FORCED_REASONING:
        return [level for level in model.ladder if level in wishes.levels] if wishes.levels else model.ladder[-1:]
    return []


def levels_for(trial: Trial, case: Case, model: ModelSheet) -> list[str]:
    if trial.probe == FORCED_REASONING:
        return [str(trial.probe_setting)]
    return model.levels if case.rules.ladder and trial.mode == "official" else model.levels[:1]


def solver_for(trial: Trial, case: Case, model: ModelSheet) -> Solver:
    return own_solver(case)


def own_solver(case: Case) -> Solver:
    solvers: dict[str, Solver] = {"files": SingleReply(), "conversation": Conversation(), "episode": EpisodePlayer()}
    return solvers[case.kind]
