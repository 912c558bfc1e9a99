"""The measurement sheet: what a run set out to measure, and with what."""

from typing import Any, Literal

from stagebench.configuration.matrix import Price
from stagebench.errors import Refusal
from stagebench.records.base import Frozen
from stagebench.records.reply import Memory
from stagebench.records.result import Trial

FORMAT = 1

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
    levels: list[str] = []
    quantization: str | None = None
    text_suite_only: bool = False
    variant_of: str | None = None
    price: Price | None = None
    note: str | None = None
    serving: Serving | None = None


class CaseSheet(Frozen):
    family: str
    series: str | None = None
    stages: list[str] = []
    ladder: bool = False
    uses_tools: bool = False
    prompt: str = ""
    """A digest of the prompt."""
    judge: str = ""
    """A digest of the test body, the material that it runs, and the judge's version."""


class Machine(Frozen):
    system: str = ""
    processor: str = ""
    cores: int = 0
    memory_gib: float = 0


class Sheet(Frozen):
    format: int = FORMAT
    started: str = ""
    stagebench: str = ""
    machine: Machine = Machine()
    rig: str | None = None
    vram_cap_gib: float | None = None
    min_quantization_bits: int | None = None
    sandbox: str = ""
    packages: dict[str, str] = {}
    suite_cases: dict[str, list[str]] = {}
    """Every official case in the suite, selected or not, by table: the meaning of full coverage."""
    models: dict[str, ModelSheet] = {}
    cases: dict[str, CaseSheet] = {}
    plan: list[Trial] = []
    defective: dict[str, str] = {}


def refuse_newer(found: object, known: int, where: object) -> None:
    if not isinstance(found, int):
        raise Refusal(f"{where}: has no format version, so stagebench did not write it")
    if found > known:
        raise Refusal(f"{where}: has format version {found}, and this stagebench reads up to {known}; upgrade it")
