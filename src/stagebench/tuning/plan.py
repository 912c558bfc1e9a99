"""tuning.json, what a tuning set out to do; and search.json, how far its search for a candidate has come."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from stagebench.configuration.matrix import Matrix
from stagebench.errors import UserError
from stagebench.records.agent import AgentConfig
from stagebench.records.base import digest, dumped
from stagebench.records.manifest import FORMAT, refuse_newer
from stagebench.store.folder import RunFolder, first_fault, read_json
from stagebench.store.layout import MANIFEST
from stagebench.trials.jobs import Material
from stagebench.tuning.layout import DECISION, GUIDANCE_FILE, HELD_OUT, MEASUREMENTS, ORIGINAL, OUTPUTS, PLAN, SEARCH
from stagebench.tuning.split import Split, split

M = TypeVar("M", bound=BaseModel)
_SHAPES_A_REPLY = {"gguf", "base_url", "model", "sampling", "levels"}
# What the first release did, before these could be chosen.
_UNSTORED = {"cycles": 1, "probes": 10}


@dataclass(frozen=True)
class Choices:
    """The options that a tuning can only be resumed with."""

    kind: str
    model: str
    improver: str | None
    rounds: int
    plant: str | None
    repetitions: int
    lock: list[str] | None
    cut_cost: bool
    cycles: int
    probes: int
    seed: int

    def files_of(self, agent: AgentConfig) -> Mapping[str, str]:
        return agent.harness if self.kind == "harness" else {GUIDANCE_FILE: agent.guidance}


class Search(BaseModel):
    """What was settled here stands when the tuning is resumed, whatever the clock or a newer release would do."""

    cases: list[str] | None = None
    """Those that the candidates are measured on."""
    candidates: dict[str, AgentConfig] = {}
    closed: bool = False
    """Set before the first held-out trial. From then on the finalist cannot change."""
    finalist: str | None = None
    notes: list[str] = []

    def save(self, folder: RunFolder) -> None:
        folder.write(SEARCH, self.model_dump_json(indent=1), durable=True)


def read_stored(shape: type[M], folder: RunFolder, name: str) -> M | None:
    if not (path := folder.path / name).exists():
        return None
    document = read_json(path)
    refuse_newer(document.get("format", FORMAT), FORMAT, path)
    try:
        return shape.model_validate(document)
    except ValidationError as error:
        raise UserError(f"{path}: is damaged: {first_fault(error)}") from None


class _StoredPlan(BaseModel, extra="allow"):
    format: int
    original: AgentConfig
    cases: tuple[list[str], list[str]]


def require_usable(folder: RunFolder) -> None:
    if (folder.path / PLAN).exists():
        return
    if (folder.path / MANIFEST).exists():
        raise UserError(f"{folder.path} holds a benchmark run; give the tuning a folder of its own")
    if taken := [name for name in OUTPUTS if (folder.path / name).exists()]:
        raise UserError(f"{folder.path} has its own {taken[0]}, which a tuning would replace; choose another folder")


def begin(
    folder: RunFolder, choices: Choices, matrix: Matrix, original: AgentConfig, cases: Sequence[Material]
) -> tuple[AgentConfig, Split, Search]:
    """A tuning resumes only as it began. Otherwise its held-out cases could be met more than once."""
    names = matrix.named([choices.model, choices.improver or choices.model])
    plan: dict[str, Any] = {
        **asdict(choices),
        "entries": digest([matrix.models[name].model_dump(include=_SHAPES_A_REPLY) for name in names]),
        "material": digest([case.fingerprint for case in cases]),
    }
    if (stored := read_stored(_StoredPlan, folder, PLAN)) is None:
        sides = split(cases, choices.seed)
        ids = [[case.id for case in side] for side in (sides.tuning, sides.held_out)]
        whole = {"format": FORMAT, **plan, "original": dumped(original), "cases": ids}
        folder.write(PLAN, json.dumps(whole, indent=1), durable=True)
        return original, sides, Search()

    earlier = {**_UNSTORED, "seed": choices.seed, **(stored.model_extra or {})}
    if earlier.get("material") == digest([case.first_fingerprint for case in cases]):
        earlier["material"] = plan["material"]
    search = read_stored(Search, folder, SEARCH) or _search_so_far(folder, choices.model, stored.cases[0])
    by_id, taken = {case.id: case for case in cases}, {*stored.cases[0], *stored.cases[1]}
    changed = [key for key in plan if plan[key] != earlier.get(key)] + ["cases"] * bool(taken - by_id.keys())
    if not _is_between(original, stored.original, search.candidates.get(search.finalist or "", stored.original)):
        changed.append("original")
    if changed:
        raise UserError(
            f"{folder.path} cannot be resumed, because its {', '.join(changed)} changed; use another --run-dir"
        )
    tuning, held_out = ([by_id[name] for name in side] for side in stored.cases)
    return stored.original, Split(tuning, held_out, [case for case in cases if case.id not in taken]), search


def _is_between(now: AgentConfig, original: AgentConfig, finalist: AgentConfig) -> bool:
    """Whether each of its files is the original's or the finalist's, as they are during and after --apply."""
    paths = now.harness.keys() | original.harness.keys() | finalist.harness.keys()
    return (
        now.model_copy(update={"guidance": original.guidance, "harness": original.harness}) == original
        and now.guidance in (original.guidance, finalist.guidance)
        and all(now.harness.get(path) in (original.harness.get(path), finalist.harness.get(path)) for path in paths)
    )


def _search_so_far(folder: RunFolder, model: str, tuning: list[str]) -> Search:
    """The first release kept no search.json, so its measurements say what the candidates were."""
    search = Search()
    for path in sorted(folder.path.glob(f"{MEASUREMENTS}/*/{MANIFEST}"), key=lambda path: path.parent.name != ORIGINAL):
        name, manifest = path.parent.name, RunFolder(path.parent).manifest()
        if not name.startswith(HELD_OUT) and manifest and (agent := manifest.models[model].identity.agent):
            search.cases, search.candidates[name] = tuning, agent
        elif name != HELD_OUT + ORIGINAL:
            search.closed, search.finalist = True, name.removeprefix(HELD_OUT)
    if search.closed and (folder.path / DECISION).exists():
        search.notes = read_json(folder.path / DECISION).get("notes", [])
    return search
