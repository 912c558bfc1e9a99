"""JSON as models write it: among other text, with slips of syntax, and with null for nothing."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

_LONGEST = 200_000
_MOST_OBJECTS = 500
# In characters, for all of one reply. Repair is slow, and quadratic at worst.
_MOST_REPAIRED = 60_000
_OPENING = re.compile(r"""\{\s*(?:["'“}]|//|/\*|\w+\s*:)""")
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*"|[{}]|^```', re.DOTALL | re.MULTILINE)

Found = tuple[int, int, Any]
"""Where an object starts and ends in the text, and its value."""


def objects_in(text: str, *, mend: bool) -> Iterator[Found]:
    """In order, each before those inside it. With `mend`, json-repair also reads the ones that are not valid."""
    text, decoder, room = text[:_LONGEST], json.JSONDecoder(strict=False), _MOST_REPAIRED if mend else 0
    for _, opening in zip(range(_MOST_OBJECTS), _OPENING.finditer(text), strict=False):
        start = opening.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            value, end = None, _end(text, start) if room > 0 else len(text)
            if (room := room - (end - start)) >= 0:
                import json_repair

                with suppress(ValueError, RecursionError):
                    value = json_repair.loads(text[start:end])
        if isinstance(value, dict):
            yield start, end, value


def _end(text: str, start: int) -> int:
    """At its closing brace. One that is never closed ends with its code block, or with the text."""
    depth = 0
    for piece in _PIECE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(piece[0], 0)
        if piece[0] == "```":
            return piece.start()
        if not depth:
            return piece.end()
    return len(text)


def conformed(value: Any, schema: Mapping[str, Any]) -> Any:
    """The same meaning in the schema's form. No value is made up: a missing key stays missing."""
    kind = schema.get("type")
    if kind == "object" and isinstance(value, dict):
        given = {_plain(key): inner for key, inner in value.items()}
        return {key: conformed(given[key], part) for key, part in schema["properties"].items() if key in given}
    if kind == "array":
        items = value if isinstance(value, list) else [value]
        return [conformed(item, schema["items"]) for item in items if item not in (None, "", {})]
    if "enum" in schema:
        return _plain(value) if isinstance(value, str) else value
    if kind == "string" and isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    if kind == "string" and (value is None or type(value) is int):
        return "" if value is None else str(value)
    return value


def _plain(word: str) -> str:
    return re.sub(r"[\s-]+", "_", word.strip().lower())
