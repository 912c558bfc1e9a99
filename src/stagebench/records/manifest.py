"""run.json: what a run set out to measure, and with what."""

import os
import platform
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_serializer

from stagebench.configuration.families import family_of
from stagebench.configuration.matrix import CPU, Price
from stagebench.configuration.solving import Choose, Team
from stagebench.errors import UserError
from stagebench.records.agent import AgentConfig
from stagebench.records.base import Frozen, digest
from stagebench.records.reply import Memory
from stagebench.records.result import Record, Trial

FORMAT = 1

Preference = Literal["quality", "speed", "cost"]
CheckName = Literal["model", "sampling", "prompt", "leaks", "levels", "tools"]


class Check(Frozen):
    """One part of the compatibility check."""

    name: CheckName
    passed: bool
    detail: str


class Compatibility(Frozen):
    checks: list[Check] = []
    refused_fields: list[str] = []
    limit_field: str = "max_tokens"
    leaked_tokens: list[str] = []
    cuts_at_tokens: int | None = None
    drops_tools: bool | None = None
    """The model is never shown a request's tools. None in a run that did not look."""


class Draft(Frozen):
    """The model that drafts tokens for speculative decoding."""

    weights: str | None = None
    offloaded_layers: int | None = None
    total_layers: int | None = None
    buffers_mib: dict[str, float] = {}


class Serving(Frozen):
    """How a model was served, as read back from its server."""

    date: str
    reached: bool = False
    """The server has been heard from, if only with an error."""
    server: str | None = None
    server_build: str | None = None
    served_weights: str | None = None
    template: str | None = None
    device: str | None = None
    context: int | None = None
    slots: int | None = None
    prompt_cache: bool | None = None
    offloaded_layers: int | None = None
    total_layers: int | None = None
    buffers_mib: dict[str, float] = {}
    cpu_moe: int | None = None
    """The layers whose experts were in system memory."""
    draft: Draft | None = None
    arguments: list[str] = []
    environment: dict[str, str] = {}
    load_seconds: list[float] = []
    memory: Memory | None = None
    compatibility: Compatibility | None = None
    notes: list[str] = []


class ModelIdentity(Frozen, extra="allow"):
    """All of an entry's keys that shape a reply, named here or not. A run is not resumed if any has changed."""

    model: str | None = None
    base_url: str | None = None
    weights: str | None = None
    server_build: str | None = Field(None, alias="server build")
    device: str | None = None
    sampling: dict[str, Any] = {}
    max_tokens: int | None = None
    max_turns: int | None = None
    seed: int = 1
    system: str | None = None
    instruction: str = "{task}"
    team: Team = Team()
    choose: Choose = Choose()
    agent: AgentConfig | None = None

    @property
    def on_gpu(self) -> bool:
        return self.device not in (None, CPU)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def changes(self, later: Self) -> list[tuple[str, object, object]]:
        old, new = self.stored(), later.stored()
        return [(key, old.get(key), new.get(key)) for key in sorted(old | new) if old.get(key) != new.get(key)]


class ModelManifest(Frozen):
    identity: ModelIdentity = ModelIdentity()
    local: bool = False
    hosted: bool = False
    rig: str | None = None
    """Its key among the rigs, for a local model."""
    levels: list[str] = []
    quantization: str | None = None
    text_suite_only: bool = False
    variant_of: str | None = None
    price: Price | None = None
    note: str | None = None
    serving: Serving | None = None
    team_serving: Serving | None = None

    @field_serializer("identity")
    def _without_defaults(self, identity: ModelIdentity) -> dict[str, Any]:
        return identity.stored()


class CaseManifest(Frozen):
    family: str
    series: str | None = None
    stages: list[str] = []
    ladder: bool = False
    repository: bool = True
    separate: bool = False
    uses_tools: bool = False
    note: str | None = None
    title: str | None = None
    source: str | None = None
    """The repository that it was mined or generated from."""
    generated: bool = False
    functions: list[str] = []
    """Each with its repository. Cases that share one are one group."""
    difficulty: str | None = None
    prompt: str = ""
    """A digest of the prompt."""
    judge: str = ""
    """A digest of the test body, the material that it runs, and the judge's version."""


class Hardware(Frozen):
    system: str = ""
    processor: str = ""
    cores: int = 0
    memory_gib: float = 0

    @classmethod
    def of_this_machine(cls) -> Self:
        processors = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
        return cls(
            system=f"{platform.system()} {platform.release()}",
            processor=processors[0] if processors else platform.machine(),
            cores=len(os.sched_getaffinity(0)),
            memory_gib=round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
        )


class RigManifest(Frozen):
    name: str | None = None
    machine: Hardware = Hardware()
    vram_cap_gib: float | None = None
    min_quantization_bits: int | None = None


class RaceManifest(Frozen):
    """What `choose` was asked, and the order in which every model takes the cases."""

    margin: float = 10
    prefer: Preference = "quality"
    models: list[str] = []
    order: list[list[str]] = []
    """Each unit is a case, or a group of cases."""
    turns: dict[str, tuple[int, int]] = {}
    """The units of each model's latest turn, from and up to. The turn that was given last comes last."""

    def extended(self, manifest: "Manifest", cases: Collection[str], models: list[str]) -> Self:
        """The order stands, and new units follow it. A new case that shares code with an earlier unit is left out."""
        groups, units = manifest.groups(), dict[str, list[str]]()
        taken = {groups.get(case, case) for unit in self.order for case in unit}
        for case in sorted(cases):
            if (group := groups.get(case, case)) not in taken:
                units.setdefault(group, []).append(case)
        kept = [unit for whole in self.order if (unit := [case for case in whole if case in cases])]
        added = [units[group] for group in sorted(units, key=lambda group: digest(manifest.data_seed, group))]
        return self.model_copy(update={"order": kept + added, "models": models})


class Manifest(Frozen):
    format: int = FORMAT
    started: str = ""
    stagebench: str = ""
    machine: Hardware = Hardware()
    rigs: dict[str, RigManifest] = {}
    data_seed: int = 0
    sandbox: str = ""
    packages: dict[str, str] = {}
    suite_cases: dict[str, list[str]] = {}
    """Every official case in the suite, selected or not, by table: the meaning of full coverage."""
    models: dict[str, ModelManifest] = {}
    cases: dict[str, CaseManifest] = {}
    plan: list[Trial] = []
    defective: dict[str, str] = {}
    """Cases that are left out of every result, each with the reason."""
    race: RaceManifest | None = None
    """With this, a trial that has no record was not needed."""

    def groups(self) -> dict[str, str]:
        """For each case that shares code with another, even by way of a third, the first case of its group."""
        leaders: dict[str, str] = {}

        def leader(name: str) -> str:
            while leaders.setdefault(name, name) != name:
                name = leaders[name]
            return name

        first_with: dict[str, str] = {}
        for name, case in sorted(self.cases.items()):
            for function in case.functions:
                earlier, later = sorted([leader(name), leader(first_with.setdefault(function, name))])
                leaders[later] = earlier
        return {name: leader(name) for name in leaders}

    def covering(self, records: Sequence[Record]) -> Self:
        """With bare entries for whatever the records name and the manifest does not."""
        models, cases, suite = dict(self.models), dict(self.cases), dict(self.suite_cases)
        for record in records:
            models.setdefault(record.model, ModelManifest())
            if record.case not in self.cases:
                known = cases[record.case].stages if record.case in cases else []
                stages = max([known, *([s.name for s in attempt.stages] for attempt in record.attempts)], key=len)
                cases[record.case] = CaseManifest(
                    family=record.family,
                    series=record.series,
                    stages=stages,
                    repository=family_of(record.family).repository,
                )
                if record.case not in suite.setdefault(record.table, []):
                    suite[record.table] = [*suite[record.table], record.case]
        return self.model_copy(update={"models": models, "cases": cases, "suite_cases": suite})


def refuse_newer(found: object, known: int, where: object) -> None:
    if not isinstance(found, int):
        raise UserError(f"{where}: has no format version, so stagebench did not write it")
    if found > known:
        raise UserError(f"{where}: has format version {found}, and this stagebench reads up to {known}; upgrade it")
