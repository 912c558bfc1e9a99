"""The one place where definitions are edited. Edges reach `snapshot` and `changes` over the network."""

from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from .changes import Change, describe
from .errors import InvalidDefinition
from .models import FLAG, SEGMENT, Definition, Ref
from .parsing import parse_flag, parse_segment


@dataclass(frozen=True)
class Snapshot:
    definitions: Mapping[Ref, Definition]
    sequence: int


@dataclass(frozen=True)
class Page:
    """Some changes, oldest first. `trimmed` is the newest change that has left this environment's log, or 0."""

    changes: tuple[Change, ...]
    more: bool
    trimmed: int


@dataclass
class _Environment:
    definitions: dict[Ref, Definition] = field(default_factory=dict)
    log: deque[Change] = field(default_factory=deque)
    trimmed: int = 0


def _leads_to(definitions: Mapping[Ref, Definition], start: Definition, goal: Ref) -> bool:
    seen, waiting = set(), list(start.references())
    while waiting:
        ref = waiting.pop()
        if ref == goal:
            return True
        if ref not in seen and ref in definitions:
            seen.add(ref)
            waiting.extend(definitions[ref].references())
    return False


class Store:
    def __init__(self, retention: int = 1000, page_size: int = 100):
        if min(retention, page_size) < 1:
            raise ValueError("retention and page_size must be positive")
        self._retention = retention
        self._page_size = page_size
        self._environments: dict[str, _Environment] = defaultdict(_Environment)
        self._sequence = count(1)

    def put_flag(self, environment: str, key: str, document: Mapping, author: str = "") -> None:
        self._write(environment, Ref(FLAG, key), parse_flag(key, document), author)

    def put_segment(self, environment: str, key: str, document: Mapping, author: str = "") -> None:
        self._write(environment, Ref(SEGMENT, key), parse_segment(key, document), author)

    def delete_flag(self, environment: str, key: str, author: str = "") -> None:
        self._write(environment, Ref(FLAG, key), None, author)

    def delete_segment(self, environment: str, key: str, author: str = "") -> None:
        self._write(environment, Ref(SEGMENT, key), None, author)

    def promote(self, source: str, target: str, key: str, author: str = "") -> None:
        """Copy a flag to another environment. What it refers to is not copied."""
        ref = Ref(FLAG, key)
        if ref not in self._environments[source].definitions:
            raise LookupError(f"{source} has no {ref}")
        self._write(target, ref, self._environments[source].definitions[ref], author)

    def snapshot(self, environment: str) -> Snapshot:
        held = self._environments[environment]
        return Snapshot(dict(held.definitions), held.log[-1].sequence if held.log else 0)

    def changes(self, environment: str, after: int) -> Page:
        held = self._environments[environment]
        newer = [change for change in held.log if change.sequence > after]
        return Page(tuple(newer[: self._page_size]), len(newer) > self._page_size, held.trimmed)

    def audit_trail(self, environment: str) -> list[str]:
        lines, after = [], 0
        while True:
            page = self.changes(environment, after)
            lines += map(describe, page.changes)
            if not page.more:
                return [f"(nothing is kept up to #{page.trimmed})", *lines] if page.trimmed else lines
            after = page.changes[-1].sequence

    def _write(self, environment: str, ref: Ref, new: Definition | None, author: str) -> None:
        held = self._environments[environment]
        old = held.definitions.get(ref)
        if new is None:
            if old is None:
                raise LookupError(f"{environment} has no {ref}")
            del held.definitions[ref]
        elif _leads_to(held.definitions, new, ref):
            raise InvalidDefinition(ref.key, "it would refer to itself")
        else:
            held.definitions[ref] = new
        held.log.append(Change(next(self._sequence), ref, old, new, author))
        if len(held.log) > self._retention:
            held.trimmed = held.log.popleft().sequence
