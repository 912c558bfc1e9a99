"""One call to the tuner's model."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel

from stagebench.cases.prompt import render
from stagebench.solvers.protocol import AttemptContext, keep_transcript
from stagebench.solvers.structured import Decoding, exchange, json_reader, schema_of

M = TypeVar("M", bound=BaseModel)


def ask_for(
    shape: type[M], context: AttemptContext, template: str, check: Callable[[M], None] = lambda _: None, **values: Any
) -> M:
    """Raises Undecodable if the reply cannot be used after repair and one retry."""
    words = render(template, "tuning", **values)
    history = context.opening(
        f"{words}\nReply with one JSON object and nothing else. Its schema is: {json.dumps(schema_of(shape))}"
    )
    try:
        return exchange(context.ask, history, json_reader(shape, check), Decoding())
    finally:
        keep_transcript(context, history)


def room_for(context: int | None, most: int) -> int:
    """Characters of material that one prompt may carry, leaving over half of the context for the rest."""
    return min(most, context or most)
