"""The measurement sheet: what a run set out to measure, and with what."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from stagebench.configuration.matrix import Price
from stagebench.errors import Refusal
from stagebench.records.base import Frozen
from stagebench.records.reply import Memory
from stagebench.records.result import Record, Trial

FORMAT = 1

# The shipped families that are not work on a repository.
OTHER_WORK = ("agentic", "code", "chat")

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


class Serving(Frozen):
    """How a model was served, as read back from its server."""

    date: str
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
    arguments: list[str] = []
    environment: dict[str, str] = {}
    load_seconds: list[float] = []
    memory: Memory | None = None
    compatibility: Compatibility | None = None


class ModelSheet(Frozen):
    identity: dict[str, Any] = {}
    """Everything about the entry that shapes a reply, by name. A run is not resumed if any of it has changed."""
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


class CaseSheet(Frozen):
    family: str
    series: str | None = None
    stages: list[str] = []
    ladder: bool = False
    repository: bool = True
    separate: bool = False
    uses_tools: bool = False
    note: str | None = None
    prompt: str = ""
    """A digest of the prompt."""
    judge: str = ""
    """A digest of the test body, the material that it runs, and the judge's version."""


class Machine(Frozen):
    system: str = ""
    processor: str = ""
    cores: int = 0
    memory_gib: float = 0


class RigSheet(Frozen):
    name: str | None = None
    machine: Machine = Machine()
    vram_cap_gib: float | None = None
    min_quantization_bits: int | None = None


class Sheet(Frozen):
    format: int = FORMAT
    started: str = ""
    stagebench: str = ""
    machine: Machine = Machine()
    rigs: dict[str, RigSheet] = {}
    data_seed: int = 0
    sandbox: str = ""
    packages: dict[str, str] = {}
    suite_cases: dict[str, list[str]] = {}
    """Every official case in the suite, selected or not, by table: the meaning of full coverage."""
    models: dict[str, ModelSheet] = {}
    cases: dict[str, CaseSheet] = {}
    plan: list[Trial] = []
    defective: dict[str, str] = {}
    """Cases that are left out of every result, each with the reason."""

    def covering(self, records: Sequence[Record]) -> Self:
        """With bare entries for whatever the records name and the sheet does not."""
        models, cases, suite = dict(self.models), dict(self.cases), dict(self.suite_cases)
        for record in records:
            models.setdefault(record.model, ModelSheet())
            if record.case not in self.cases:
                known = cases[record.case].stages if record.case in cases else []
                stages = max([known, *([s.name for s in attempt.stages] for attempt in record.attempts)], key=len)
                cases[record.case] = CaseSheet(
                    family=record.family,
                    series=record.series,
                    stages=stages,
                    repository=record.family not in OTHER_WORK,
                )
                if record.case not in suite.setdefault(record.group, []):
                    suite[record.group] = [*suite[record.group], record.case]
        return self.model_copy(update={"models": models, "cases": cases, "suite_cases": suite})


def refuse_newer(found: object, known: int, where: object) -> None:
    if not isinstance(found, int):
        raise Refusal(f"{where}: has no format version, so stagebench did not write it")
    if found > known:
        raise Refusal(f"{where}: has format version {found}, and this stagebench reads up to {known}; upgrade it")
