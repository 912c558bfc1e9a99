"""Definitions, users and decisions. None of them changes once it is made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

Value = bool | int | float | str | None

FLAG = "flag"
SEGMENT = "segment"


class Ref(NamedTuple):
    """The name of a definition. A flag and a segment may share a key."""

    kind: str
    key: str

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


@dataclass(frozen=True)
class Clause:
    attribute: str
    operator: str
    values: tuple[Value, ...]
    negate: bool = False


@dataclass(frozen=True)
class Split:
    """Values, each with its percentage of users."""

    shares: tuple[tuple[Value, int], ...]
    by: str = "key"


@dataclass(frozen=True)
class Rule:
    clauses: tuple[Clause, ...] = ()
    segments: tuple[str, ...] = ()
    not_segments: tuple[str, ...] = ()
    starts: float | None = None
    ends: float | None = None
    serve: Value | Split = True


@dataclass(frozen=True, kw_only=True)
class Definition:
    rules: tuple[Rule, ...] = ()
    description: str = ""
    owner: str = ""
    tags: frozenset[str] = frozenset()

    def references(self) -> Iterator[Ref]:
        for rule in self.rules:
            for key in (*rule.segments, *rule.not_segments):
                yield Ref(SEGMENT, key)


@dataclass(frozen=True, kw_only=True)
class Segment(Definition):
    included: frozenset[str] = frozenset()
    excluded: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Flag(Definition):
    on: bool = True
    off: Value = False
    default: Value | Split = False
    requires: tuple[tuple[str, Value], ...] = ()
    salt: str = ""

    def references(self) -> Iterator[Ref]:
        yield from (Ref(FLAG, key) for key, _ in self.requires)
        yield from super().references()


@dataclass(frozen=True)
class User:
    key: str
    attributes: Mapping[str, Value | list[Value]] = field(default_factory=dict)

    def values(self, attribute: str) -> tuple[Value, ...]:
        """Empty if the user lacks the attribute."""
        found = self.key if attribute == "key" else self.attributes.get(attribute)
        if found is None:
            return ()
        return tuple(found) if isinstance(found, list) else (found,)

    def fingerprint(self) -> tuple:
        """Equal for two users only if no definition could tell them apart."""
        return self.key, *((name, repr(self.values(name))) for name in sorted(self.attributes))


@dataclass(frozen=True)
class Decision:
    value: Value
    reason: str
