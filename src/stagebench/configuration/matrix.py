"""models.toml: the rig and the model matrix."""

import difflib
import ipaddress
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from stagebench.configuration.files import read_toml
from stagebench.configuration.solving import Agent, Choose, Positive, Team
from stagebench.configuration.validation import Settings, parse
from stagebench.errors import UserError, suggest

DEFAULT_LEVEL = "default"
HUB_PREFIX = "hf:"
SMOKE_WEIGHTS = "builtin:smoke"
CPU = "none"
_OUTAGE_SECONDS = 900
_SECTIONS = frozenset({"rig", "rigs", "models"})

# Request fields through which an entry could change the task, the budget or the judging of a reply.
_RESERVED_FIELDS = frozenset({
    "messages", "prompt", "stream", "stream_options", "stop", "n", "tools", "tool_choice", "cache_prompt",
    "max_tokens", "max_completion_tokens", "n_predict", "seed",
})  # fmt: skip

# The llama-server options that stagebench sets itself, or that would undo one of them.
_RESERVED_OPTIONS = frozenset({
    "-m", "--model", "-mu", "--model-url", "-hf", "-hfr", "--hf-repo", "-hff", "--hf-file", "-a", "--alias",
    "--host", "--port", "--api-key", "--api-key-file", "-c", "--ctx-size", "-np", "--parallel", "-fit", "--fit",
    "-dev", "--device", "-ngl", "--gpu-layers", "--n-gpu-layers", "-cram", "--cache-ram", "--cache-prompt",
    "--context-shift", "-n", "--predict", "--n-predict", "-lv", "--verbosity", "--log-verbosity", "--log-disable",
    "-ot", "--override-tensor", "-ncffn", "--n-cpu-ffn", "-nkvo", "--no-kv-offload",
    "-ctk", "--cache-type-k", "-ctv", "--cache-type-v", "-r", "--reverse-prompt", "--rpc",
    "--log-file", "-kvu", "--kv-unified",
})  # fmt: skip
_EXPERT_OPTIONS = ("-cmoe", "--cpu-moe", "-ncmoe", "--n-cpu-moe")

CacheType = Literal["f32", "f16", "bf16", "q8_0", "q4_0"]
Seconds = Annotated[float, Field(gt=0)]


class Rig(Settings):
    name: str | None = None
    host: str | None = None
    """How xdist reaches the rig's machine, as written after --tx. None is this machine."""
    device: str | None = None
    vram_cap_gib: Annotated[float, Field(gt=0)] | None = None
    spill_tolerance_mib: Annotated[int, Field(ge=0)] = 512
    llama_server: str | None = None
    threads: Positive | None = None
    env: dict[str, str] = {}
    min_quantization_bits: Annotated[int, Field(ge=1, le=32)] | None = None


class Price(Settings):
    """Money for each million tokens."""

    input: Annotated[float, Field(ge=0)]
    output: Annotated[float, Field(ge=0)]
    currency: str = "USD"


class Model(Settings):
    """One entry of the matrix: weights that we serve (`gguf`), or a server that is already there (`base_url`)."""

    gguf: Annotated[str, Field(min_length=1)] | None = None
    rig: str | None = None
    device: str | None = None
    kv_cache: CacheType = "f16"
    value_cache: CacheType | None = None
    cpu_moe: int | Literal["auto"] | None = None
    server_args: list[str] = []
    load_seconds: Seconds = 900

    base_url: str | None = None
    model: str | None = None
    api_key_env: str | None = None
    concurrency: Positive = 1
    quantization: str | None = None

    context: Positive | None = None
    max_tokens: Positive | None = None
    max_turns: Positive | None = None
    sampling: dict[str, Any] = {}
    levels: dict[str, dict[str, Any]] = {}
    seed: Annotated[int, Field(ge=0, lt=2**30)] = 1
    system: str | None = None
    instruction: str = "{task}"

    idle_seconds: Seconds = 600
    total_seconds: Seconds = 7200
    retries: Annotated[int, Field(ge=0, le=20)] = 3
    outage_seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None

    agent: Agent | None = None
    team: Team = Team()
    choose: Choose = Choose()
    allow_private: bool = False
    cases: list[str] | None = None
    fallback: bool = False
    variant_of: str | None = None
    price: Price | None = None
    note: str | None = None

    @property
    def local(self) -> bool:
        return self.gguf is not None

    @property
    def hosted(self) -> bool:
        """Whether the server is on another machine."""
        host = urlsplit(self.base_url or "http://localhost").hostname or ""
        try:
            return not ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host != "localhost"

    @property
    def requests_at_once(self) -> int:
        return max(self.concurrency, self.choose.slots)

    @property
    def outage_limit(self) -> float:
        """An entry that wants no retry is not waited for either, unless it says so."""
        if self.outage_seconds is not None:
            return self.outage_seconds
        return _OUTAGE_SECONDS if self.retries else 0

    @property
    def ladder(self) -> list[str]:
        return list(self.levels) or [DEFAULT_LEVEL]

    def request_fields(self, level: str) -> dict[str, Any]:
        """The sampling with the level merged over it."""
        return _merge(self.sampling, self.levels.get(level, {}))

    def api_key(self) -> str | None:
        if self.api_key_env is None:
            return None
        key = os.environ.get(self.api_key_env, "").strip()
        if not key:
            raise UserError(f"its key is read from the environment variable {self.api_key_env}, which is not set")
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"the key in {self.api_key_env} has characters that an HTTP header cannot carry")
        return key

    @field_validator("base_url")
    @classmethod
    def _plain_url(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.username or parts.password or parts.query:
            raise ValueError("must not hold credentials or a query; name the key's variable in api_key_env")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError('must be an address such as "http://127.0.0.1:8000/v1"')
        return url.rstrip("/")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError("must be the name of an environment variable, not the key itself")
        return name

    @field_validator("instruction")
    @classmethod
    def _holds_task(cls, instruction: str) -> str:
        if instruction.count("{task}") != 1:
            raise ValueError("must hold {task} exactly once")
        return instruction

    @field_validator("cpu_moe", mode="before")
    @classmethod
    def _layers_or_auto(cls, value: object) -> object:
        if value not in ("auto", None) and not (type(value) is int and value >= 0):
            raise ValueError(f'must be a number of layers or "auto", not {value!r}')
        return value

    @field_validator("server_args")
    @classmethod
    def _free_options(cls, arguments: list[str]) -> list[str]:
        for argument in arguments:
            if (option := argument.partition("=")[0].replace("_", "-")) in _EXPERT_OPTIONS:
                raise ValueError(
                    f'{argument} would change what stagebench fixes and records; write cpu_moe = N or "auto"'
                )
            if option in _RESERVED_OPTIONS:
                raise ValueError(f"{argument} would change what stagebench fixes and records; see docs/models.md")
        return arguments

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.local == (self.base_url is not None):
            raise ValueError('needs exactly one of "gguf" (served by stagebench) and "base_url" (already running)')
        if self.local:
            foreign = {"model", "api_key_env", "concurrency", "quantization"}
        else:
            foreign = {"rig", "device", "kv_cache", "value_cache", "cpu_moe", "server_args", "load_seconds"}
        if wrong := sorted(foreign & self.model_fields_set):
            raise ValueError(f'cannot have "{wrong[0]}" beside "{"gguf" if self.local else "base_url"}"')
        if not self.local and not self.model:
            raise ValueError('needs the key "model": the name that its server knows it by')
        for where, fields in [("sampling", self.sampling), *((f"levels.{k}", v) for k, v in self.levels.items())]:
            _check_request_fields(where, fields)
        return self


# Servers accept fields that they do not know without a word, so a near miss of one of these is taken for a slip.
_NUMERIC_FIELDS = (
    "temperature", "top_p", "top_k", "min_p", "typical_p", "presence_penalty", "frequency_penalty",
    "repeat_penalty", "repetition_penalty", "thinking_budget_tokens", "thinking_token_budget",
    "reasoning_budget_tokens", "top_a", "top_n_sigma",
)  # fmt: skip
_KNOWN_FIELDS = (*_NUMERIC_FIELDS, "chat_template_kwargs", "reasoning_effort", "reasoning_format", "reasoning")


def _check_request_fields(where: str, fields: Mapping[str, Any]) -> None:
    for key, value in fields.items():
        if key in _RESERVED_FIELDS or key == "model":
            raise ValueError(f'{where} cannot set "{key}": stagebench decides that field of the request')
        if key in _NUMERIC_FIELDS and (isinstance(value, bool) or not isinstance(value, int | float)):
            raise ValueError(f"{where}.{key} must be a number, not {value!r}")
        if key not in _KNOWN_FIELDS and (close := difflib.get_close_matches(key.lower(), _KNOWN_FIELDS, 1, 0.8)):
            raise ValueError(f'{where} has "{key}", which servers would ignore; did you mean "{close[0]}"?')
    try:
        json.dumps(fields, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError(f"{where} holds a date or a number that JSON cannot carry") from None


def _merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both_tables else value
    return merged


@dataclass(frozen=True)
class Matrix:
    path: Path
    rigs: Mapping[str, Rig]
    """[rig] under the name "", and then each of [rigs.NAME]."""
    models: Mapping[str, Model]
    document: Mapping[str, Any]
    """The file as read, for workers that may not have it."""

    def rig_of(self, name: str) -> Rig:
        return self.rigs[self.models[name].rig or ""]

    def require_private(self, name: str, what: str) -> None:
        model = self.models[name]
        if (
            away := self.rig_of(name).host if model.local else model.hosted and model.base_url
        ) and not model.allow_private:
            raise UserError(
                f"{self.where(name)} is at {away}, and would be sent {what}. "
                "Leave it out with --model, or give its entry allow_private = true"
            )

    def where(self, name: str) -> str:
        return _where(self.path, name)

    def resolve(self, path: str) -> Path:
        """A path from the file: `~` is the home folder, and a relative one starts at the file."""
        return self.path.parent / os.path.expanduser(path)

    def named(self, names: Sequence[str]) -> list[str]:
        """The given entries, in the file's order."""
        for name in names:
            if name not in self.models:
                raise UserError(f'{self.path} has no model "{name}"; {suggest(name, self.models)}')
        return [name for name in self.models if name in names]


def _where(path: Path, name: str) -> str:
    key = name if re.fullmatch(r"[\w-]+", name) else json.dumps(name, ensure_ascii=False)
    return f"{path}: [models.{key}]"


def load_matrix(path: Path, *, choosing: bool = False) -> Matrix:
    """The key `choose` is always checked, and holds only for that command."""
    path = Path(os.path.expanduser(path)).absolute()
    matrix = parse_matrix(path, document := read_toml(path))
    plain = {name: {k: v for k, v in entry.items() if k != "choose"} for name, entry in document["models"].items()}
    return matrix if choosing else parse_matrix(path, {**document, "models": plain})


def parse_matrix(path: Path, document: Mapping[str, Any]) -> Matrix:
    for key in document.keys() - _SECTIONS:
        raise UserError(f'{path} has no section "{key}"; {suggest(key, _SECTIONS)}')
    others = document.get("rigs", {})
    if not isinstance(others, dict):
        raise UserError(f"{path}: rigs must be tables, each written [rigs.NAME]")
    rigs = {"": parse(Rig, document.get("rig", {}), f"{path}: [rig]")}
    rigs |= {name: parse(Rig, rig, f"{path}: [rigs.{name}]") for name, rig in others.items()}
    entries = document.get("models")
    if not isinstance(entries, dict) or not entries:
        raise UserError(f'{path} lists no model; add a [models.NAME] table with "gguf" or "base_url"')
    models = {name: _parse_entry(path, name, entry) for name, entry in entries.items()}
    for name, model in models.items():
        if model.rig is not None and model.rig not in others:
            raise UserError(f"{_where(path, name)} rig: there is no [rigs.{model.rig}]; {suggest(model.rig, others)}")
        main = model.variant_of
        if main is not None and (main not in models or models[main].variant_of is not None):
            mains = [other for other in models if models[other].variant_of is None]
            raise UserError(f'{_where(path, name)} variant_of: "{main}" is not a main entry; {suggest(main, mains)}')
    return Matrix(path, rigs, models, document)


def _parse_entry(path: Path, name: str, entry: Any) -> Model:
    if not name.strip() or not name.isprintable():
        raise UserError(f"{path}: a model's name must be visible text, not {name!r}")
    if isinstance(entry, dict):
        inner = [key for key, value in entry.items() if isinstance(value, dict) and key not in Model.model_fields]
        if inner and len(inner) == len(entry):
            raise UserError(f'{path}: a name with a dot needs quotes: write [models."{name}.{inner[0]}"]')
    return parse(Model, entry, _where(path, name))
