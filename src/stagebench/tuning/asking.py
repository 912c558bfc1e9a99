"""One call to the tuner's model."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel

from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.records.reply import Reply
from stagebench.solvers.protocol import AttemptContext, Message, keep_transcript
from stagebench.solvers.structured import (
    Decoding,
    Undecodable,
    exchange,
    json_reader,
    response_format,
    saved_reply,
    schema_of,
)

M = TypeVar("M", bound=BaseModel)
NO_ROOM = (Cause.CONTEXT, Cause.SERVER_CONTEXT, Cause.FILTERED)
"""Asking again would end in the same way, so the tuning goes on without this reply."""


def demanding(shape: type[BaseModel], most_items: int) -> dict[str, Any]:
    """The schema to ask with. It requires every key and bounds every list, though the reader is content with less."""

    def tightened(part: dict[str, Any]) -> dict[str, Any]:
        part = {key: value for key, value in part.items() if key != "default"}
        if "properties" in part:
            keys = {key: tightened(inner) for key, inner in part["properties"].items()}
            return {**part, "properties": keys, "required": list(keys), "additionalProperties": False}
        return {"maxItems": most_items, **part, "items": tightened(part["items"])} if "items" in part else part

    return tightened(schema_of(shape))


def ask_for(
    shape: type[M],
    schema: dict[str, Any],
    context: AttemptContext,
    words: str,
    note: Callable[[str], None],
    check: Callable[[M], None] = lambda _: None,
) -> M:
    """Raises Undecodable if the reply cannot be used after repair and one retry."""
    history = context.opening(
        f"{words}\nReply with one JSON object and nothing else. Its schema is: {json.dumps(schema)}"
    )
    journal = context.journal

    def ask(messages: list[Message]) -> Reply:
        try:
            return context.ask(messages, response_format=response_format(shape, schema))
        except Unmeasured as fault:
            if fault.cause in NO_ROOM:
                raise Undecodable(fault.detail) from None
            raise

    read = json_reader(shape, check, lambda why: note(f"only part of the reply in {journal.folder} is used: {why}"))
    try:
        return exchange(ask, history, read, Decoding(), lambda: saved_reply(journal, "reply", 2))
    finally:
        keep_transcript(context, history)
