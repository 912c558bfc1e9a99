"""Which program a server is, and what it says about one of its models."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.records.base import digest
from stagebench.serving.endpoint import Endpoint, HttpClientError
from stagebench.serving.stream import TransportFault

LLAMA_CPP, LLAMA_SWAP, OLLAMA, LM_STUDIO, VLLM = "llama.cpp", "llama-swap", "Ollama", "LM Studio", "vLLM"
_BY_OWNER = {"llamacpp": LLAMA_CPP, "llama-swap": LLAMA_SWAP, "vllm": VLLM}
_NOT_IMPLEMENTED = "http_501"
HOW_TO_RAISE_CONTEXT = {
    OLLAMA: "Start Ollama with OLLAMA_CONTEXT_LENGTH=65536, or give the model num_ctx in a Modelfile",
    LM_STUDIO: "Load the model again with a larger context length",
}
# They accept any other field, and do nothing with it.
_COMMON_FIELDS = {"temperature", "top_p", "presence_penalty", "frequency_penalty", "reasoning", "reasoning_effort"}
_READ_FIELDS = {OLLAMA: _COMMON_FIELDS, LM_STUDIO: {*_COMMON_FIELDS, "top_k", "min_p", "repeat_penalty", "logit_bias"}}
# Each knows this setting only by the other's name.
_UNREAD_FIELDS = {VLLM: "repeat_penalty", LLAMA_CPP: "repetition_penalty"}


@dataclass
class ServedModel:
    """None is what the server did not say."""

    server: str | None = None
    context: int | None = None
    build: str | None = None
    weights: str | None = None
    quantization: str | None = None
    template: str | None = None
    slots: int | None = None
    sampling: dict[str, Any] = field(default_factory=dict)
    thinks: bool = False
    aliases: list[str] = field(default_factory=list)
    llama_root: str | None = None
    """Where llama.cpp's own paths start, if it is llama.cpp that answers."""
    share_on_gpu: float | None = None

    @property
    def template_digest(self) -> str | None:
        return None if self.template is None else digest(self.template)

    def ignored(self, fields: Iterable[str]) -> list[str]:
        if self.server in _READ_FIELDS:
            return sorted(set(fields) - _READ_FIELDS[self.server])
        return sorted(set(fields) & {_UNREAD_FIELDS.get(self.server or "")})


def _tables(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def listed_models(endpoint: Endpoint) -> list[dict[str, Any]]:
    return _tables(endpoint.fetch("models").get("data"))


class Discovery:
    def __init__(
        self, connect: Callable[[], Endpoint], name: str, retrying: Callable[[Callable[[], Any]], Any]
    ) -> None:
        self._connect, self._name, self._retrying = connect, name, retrying
        self.passed_over: Unmeasured | None = None
        """A fault that was taken to mean that the server has no such path. It may have been a passing one."""

    def run(self, *, ours: bool = False) -> ServedModel:
        """A server that loads models on demand knows the context only then, so the model is loaded."""
        try:
            entries = self._retrying(lambda: listed_models(self._connect()))
        except (HttpClientError, Unmeasured) as fault:
            if isinstance(fault, Unmeasured) and fault.cause in (Cause.CONNECTION, Cause.QUOTA):
                raise
            if isinstance(fault, Unmeasured):
                self._pass_over(fault)
            entries = []
        entry: dict[str, Any] = next((entry for entry in entries if entry.get("id") == self._name), {})
        server = next((_BY_OWNER[owner] for e in entries if (owner := str(e.get("owned_by"))) in _BY_OWNER), None)
        if ours or server == LLAMA_CPP:
            found = self._llama_cpp(LLAMA_CPP, "")
            found.aliases = [str(alias) for e in entries if len(entries) == 1 for alias in e.get("aliases") or []]
        elif server == LLAMA_SWAP:
            found = self._llama_cpp(LLAMA_SWAP, f"/upstream/{quote(self._name)}")
        else:
            found = ServedModel(server) if server else self._ollama() or self._lm_studio() or ServedModel()
        context = found.context or entry.get("max_model_len") or entry.get("context_length")
        found.context = context if isinstance(context, int) and context > 0 else None
        return found

    def _needed(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        with suppress(HttpClientError):
            return dict(self._retrying(lambda: self._connect().fetch(path, body, patient=True)))
        return {}

    def _if_there(self, path: str) -> dict[str, Any]:
        try:
            return self._connect().fetch(path)
        except HttpClientError:
            pass
        except TransportFault as fault:
            self._pass_over(Unmeasured(fault.cause, fault.detail))
        return {}

    def _pass_over(self, fault: Unmeasured) -> None:
        if fault.cause.may_pass and fault.cause not in (_NOT_IMPLEMENTED, Cause.MALFORMED):
            self.passed_over = fault

    def _llama_cpp(self, server: str, root: str) -> ServedModel:
        props = self._needed(f"{root}/props?model={quote(self._name, safe='')}")
        if server == LLAMA_SWAP and not props:  # it has started some other program
            return ServedModel(server)
        settings = props.get("default_generation_settings") or {}
        return ServedModel(
            server,
            context=settings.get("n_ctx"),
            build=props.get("build_info"),
            weights=Path(props.get("model_path") or "").name or None,
            template=props.get("chat_template"),
            slots=props.get("total_slots"),
            sampling=settings.get("params") or {},
            llama_root=root,
        )

    def _ollama(self) -> ServedModel | None:
        if not isinstance(version := self._if_there("/api/version").get("version"), str):
            return None
        if "details" not in (shown := self._needed("/api/show", {"model": self._name})):
            return None
        self._needed("/api/generate", {"model": self._name, "stream": False})  # with no prompt, it only loads
        names = (self._name.lower(), f"{self._name.lower()}:latest")
        running = next((m for m in _tables(self._needed("/api/ps").get("models")) if m["name"].lower() in names), {})
        return ServedModel(
            OLLAMA,
            context=running.get("context_length"),
            build=version,
            weights=str(running.get("digest", ""))[:12] or None,
            quantization=shown["details"].get("quantization_level"),
            template=shown.get("template"),
            sampling={k: float(v) for k, v in re.findall(r"(?m)^(\w+)\s+(\d+\.?\d*)$", shown.get("parameters", ""))},
            thinks="thinking" in (shown.get("capabilities") or []),
            share_on_gpu=running.get("size_vram", 0) / running["size"] if running.get("size") else None,
        )

    def _lm_studio(self) -> ServedModel | None:
        def entry() -> dict[str, Any]:
            entries = _tables(self._if_there("/api/v0/models").get("data"))
            return next((e for e in entries if e.get("id") == self._name and "max_context_length" in e), {})

        if not (found := entry()):
            return None
        if found.get("state") != "loaded":
            greeting = {"model": self._name, "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 1}
            self._needed("chat/completions", greeting)
            found = entry()
        return ServedModel(LM_STUDIO, found.get("loaded_context_length"), quantization=found.get("quantization"))
