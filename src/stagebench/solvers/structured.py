"""Structured replies: read as they are, else repaired by rule, else asked for once more."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from stagebench.cases.episode import plain_schema
from stagebench.causes import Cause
from stagebench.deliveries.contract import answer_text
from stagebench.errors import Unmeasured
from stagebench.records.reply import CUT_SHORT, UNPARSED, Reply, Request
from stagebench.solvers.loose_json import Found, conformed, objects_in
from stagebench.solvers.protocol import Message
from stagebench.store.journal import Ask, Journal, reply_path

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
_NOT_JSON = "it is not one JSON object"
# How servers answer a schema that they cannot use.
_SCHEMA_FAULTS = (Cause.REJECTED, Cause.ERROR_EVENT, "http_500", "http_501")


class Undecodable(Exception):
    """Its message is sent back to the model."""


@dataclass
class Decoding:
    replies: int = 0
    failed_before_repair: int = 0
    failed_after_repair: int = 0


Reader = Callable[[Reply, bool], T]
"""Reads a reply, with repair or without. Raises Undecodable."""


def exchange(
    ask: Callable[[list[Message]], Reply],
    history: list[Message],
    read: Reader[T],
    counts: Decoding,
    saved_next: Callable[[], Reply | None] = lambda: None,
) -> T:
    """`saved_next` gives the reply that an earlier start saved after the last one, if there is one."""
    for last_try in (False, True):
        reply = ask(history)
        history.append({"role": "assistant", "content": answer_text(reply.text)})
        counts.replies += 1
        try:
            return read(reply, False)
        except Undecodable:
            counts.failed_before_repair += 1
        try:
            value = read(reply, True)
            if not last_try and _answers(read, saved_next()):
                # A release that read less asked again, and what followed was built on its second answer.
                raise Undecodable(_NOT_JSON)
        except Undecodable as fault:
            counts.failed_after_repair += 1
            if last_try:
                raise
            history.append({"role": "user", "content": f"That could not be used: {fault}. Send it again, whole."})
        else:
            return value
    raise AssertionError


def _answers(read: Reader[Any], reply: Reply | None) -> bool:
    with suppress(Undecodable):
        return reply is not None and read(reply, True) is not None
    return False


def saved_reply(journal: Journal, lane: str, number: int) -> Reply | None:
    with suppress(ValidationError):
        return Reply.model_validate_json(journal.read(reply_path(lane, number)) or "")
    return None


def json_reader(
    shape: type[M], check: Callable[[M], None] = lambda value: None, partly: Callable[[str], None] | None = None
) -> Reader[M]:
    """With `partly`, a list that is cut short or has a bad item gives its whole items, and `partly` is told why."""

    def read(reply: Reply, repair: bool) -> M:
        text, cut = answer_text(reply.text), reply.usage.finish_reason in CUT_SHORT
        try:
            if cut:  # repair would make half an answer look whole
                raise Undecodable("it reached the token limit, or went into a loop")
            value = _repaired(shape, text) if repair else _validated(shape, _exact(text))
        except Undecodable as fault:
            if not (repair and partly and (listed := _from_items(shape, text, mend=not cut))):
                raise
            check(listed)
            if str(fault) != _NOT_JSON:
                partly(str(fault))
            return listed
        check(value)
        return value

    return read


def _exact(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Undecodable(_NOT_JSON) from None


def _validated(shape: type[M], found: Any) -> M:
    try:
        # By way of bytes, so that half a character in an escape cannot travel on into a prompt.
        return shape.model_validate_json(json.dumps(found, ensure_ascii=False).encode(errors="replace"))
    except ValidationError as error:
        fault = error.errors()[0]
        raise Undecodable(f"{'.'.join(map(str, fault['loc'])) or 'the JSON'}: {fault['msg']}") from None
    except RecursionError:
        raise Undecodable(_NOT_JSON) from None


def _fitting(shape: type[M], objects: Iterable[Found]) -> list[M | Undecodable]:
    """Each object that has a key of the shape, read as it. One inside another that was read is a quotation."""
    schema, readings, reached = schema_of(shape), list[M | Undecodable](), 0
    for start, end, value in objects:
        given = conformed(value, schema)
        if start >= reached and given and not _is_schema(value):
            try:
                readings.append(_validated(shape, given))
                reached = end
            except Undecodable as fault:
                readings.append(fault)
    return readings


def _is_schema(value: dict[str, Any]) -> bool:
    """The schema's own properties, which small models like to repeat."""
    return all(isinstance(part, dict) and "type" in part for part in value.values())


def _repaired(shape: type[M], text: str) -> M:
    """Of several answers the last counts, as after a draft. One in the middle of a sentence gives way to any other."""
    every = list(objects_in(text, mend=True))
    apart = [found for found in every if not text[: found[0]].rpartition("\n")[2].strip()]
    for objects in (apart, every):
        readings = _fitting(shape, objects)
        if answers := [reading for reading in readings if not isinstance(reading, Undecodable)]:
            return answers[-1]
    if (key := _list_key(shape)) and not readings:
        with suppress(Undecodable):  # the list without its object
            if isinstance(bare := _exact(text.strip("`").removeprefix("json")), list):
                return _validated(shape, conformed({key: bare}, schema_of(shape)))
    raise next((fault for fault in readings if isinstance(fault, Undecodable)), Undecodable(_NOT_JSON))


def _list_key(shape: type[BaseModel]) -> str | None:
    """For a shape that is nothing but a list of objects."""
    (key, part), *others = schema_of(shape)["properties"].items()
    return key if not others and part.get("items", {}).get("type") == "object" else None


def _from_items(shape: type[M], text: str, *, mend: bool) -> M | None:
    if (key := _list_key(shape)) is None:
        return None
    (item,) = get_args(shape.model_fields[key].annotation)
    items = [found for found in _fitting(item, objects_in(text, mend=mend)) if not isinstance(found, Undecodable)]
    return shape(**{key: items}) if items else None


def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    return dict(plain_schema(shape.model_json_schema()))


def response_format(shape: type[BaseModel], schema: dict[str, Any] | None = None) -> dict[str, Any]:
    named = {"name": shape.__name__.lower(), "schema": schema or schema_of(shape)}
    return {"type": "json_schema", "json_schema": named}


class SchemaIfSupported:
    """Asks with a request's schema until the server has refused one, and from then on without."""

    def __init__(self, ask: Ask) -> None:
        self._ask, self._refused = ask, False

    def __call__(self, request: Request) -> Reply:
        if request.response_format and not self._refused:
            try:
                reply = self._ask(request)
                if reply.text or reply.usage.finish_reason != UNPARSED:
                    return reply
            except Unmeasured as fault:
                if fault.cause not in _SCHEMA_FAULTS:
                    raise
            self._refused = True
        return self._ask(request.model_copy(update={"response_format": None}))
