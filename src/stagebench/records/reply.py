"""A request to a model, and what came back."""

from typing import Any

from stagebench.records.base import Frozen


class Request(Frozen):
    messages: list[dict[str, Any]]
    level: str
    seed: int
    budget: int
    """The family's output budget. The model's own limit or its context may leave less."""
    tools: list[dict[str, Any]] = []


class ToolCall(Frozen):
    id: str
    name: str
    arguments: str


class Memory(Frozen):
    """Peak GPU memory. Where there is no sampler, there is no such record: never a zero."""

    sampler: str
    vram_mib: float
    spilled_mib: float | None = None


class Usage(Frozen):
    """What a reply cost. None means that the server did not say."""

    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    generation_seconds: float | None = None
    first_token_seconds: float | None = None
    tokens_per_second: float | None = None
    max_tokens: int | None = None
    finish_reason: str | None = None
    retries: list[str] = []
    memory: Memory | None = None


class Reply(Frozen):
    text: str
    reasoning: str = ""
    tool_calls: list[ToolCall] = []
    usage: Usage = Usage()
    answered_by: str | None = None
    sent: dict[str, Any] = {}
    """The request's fields as they went out, less the messages."""
    leaked_tokens: list[str] = []
    """Control tokens in this reply that the compatibility check also saw the server leak."""
