"""Turns the documents that people write into definitions.

Both kinds:  description, owner, tags, rules
A flag:      on, off, default, salt, requires {flag: value}
A segment:   included, excluded (user keys)
A rule:      when [[attribute, operator, value, ...], ...], segments, not_segments, starts, ends; in a flag also serve

An operator may begin with "not ". `default` and `serve` are a plain value, or {"split": [[value, percent], ...]} with
an optional "by": attribute. Times are seconds since 1970.
"""

from collections.abc import Mapping

from .errors import InvalidDefinition
from .models import Clause, Flag, Rule, Segment, Split, Value
from .operators import OPERATORS

_COMMON = {"description", "owner", "tags", "rules"}
_CONDITIONS = {"when", "segments", "not_segments", "starts", "ends"}


def _expect(found, kind, where: str):
    if not isinstance(found, kind):
        raise InvalidDefinition(where, f"{found!r} has the wrong type")
    return found


def _table(document, allowed: set[str], where: str) -> Mapping:
    if unknown := sorted(_expect(document, Mapping, where).keys() - allowed):
        raise InvalidDefinition(f"{where}.{unknown[0]}", "unknown field")
    return document


def _names(document: Mapping, name: str, where: str) -> tuple[str, ...]:
    path = f"{where}.{name}"
    return tuple(_expect(item, str, path) for item in _expect(document.get(name, []), list, path))


def _outcome(found, where: str) -> Value | Split:
    if not isinstance(found, Mapping):
        return _expect(found, Value, where)
    _table(found, {"split", "by"}, where)
    shares = []
    for share in _expect(found.get("split"), list, f"{where}.split"):
        if not (isinstance(share, list) and len(share) == 2 and type(share[1]) is int and share[1] >= 0):
            raise InvalidDefinition(f"{where}.split", "a share is a value and a whole percentage")
        shares.append((_expect(share[0], Value, f"{where}.split"), share[1]))
    if sum(percent for _, percent in shares) != 100:
        raise InvalidDefinition(f"{where}.split", "the shares must come to 100")
    return Split(tuple(shares), _expect(found.get("by", "key"), str, f"{where}.by"))


def _clause(found, where: str) -> Clause:
    if len(_expect(found, list, where)) < 3:
        raise InvalidDefinition(where, "a clause is an attribute, an operator and at least one value")
    attribute, written, *values = found
    operator = _expect(written, str, where).removeprefix("not ")
    if operator not in OPERATORS:
        raise InvalidDefinition(where, f"unknown operator {written!r}")
    operands = tuple(_expect(value, Value, where) for value in values)
    return Clause(_expect(attribute, str, where), operator, operands, negate=operator != written)


def _rule(document, allowed: set[str], where: str) -> Rule:
    _table(document, allowed, where)
    starts, ends = (_expect(document.get(name), int | float | None, f"{where}.{name}") for name in ("starts", "ends"))
    if starts is not None and ends is not None and ends <= starts:
        raise InvalidDefinition(f"{where}.ends", "a rule must end after it starts")
    clauses = _expect(document.get("when", []), list, f"{where}.when")
    return Rule(
        clauses=tuple(_clause(clause, f"{where}.when[{n}]") for n, clause in enumerate(clauses)),
        segments=_names(document, "segments", where),
        not_segments=_names(document, "not_segments", where),
        starts=starts,
        ends=ends,
        serve=_outcome(document.get("serve", True), f"{where}.serve"),
    )


def _common(document: Mapping, in_rules: set[str], where: str) -> dict:
    rules = _expect(document.get("rules", []), list, f"{where}.rules")
    return {
        "rules": tuple(_rule(rule, in_rules, f"{where}.rules[{n}]") for n, rule in enumerate(rules)),
        "description": _expect(document.get("description", ""), str, f"{where}.description"),
        "owner": _expect(document.get("owner", ""), str, f"{where}.owner"),
        "tags": frozenset(_names(document, "tags", where)),
    }


def parse_flag(key: str, document: Mapping) -> Flag:
    _table(document, _COMMON | {"on", "off", "default", "salt", "requires"}, key)
    requires = _expect(document.get("requires", {}), Mapping, f"{key}.requires")
    return Flag(
        on=_expect(document.get("on", True), bool, f"{key}.on"),
        off=_expect(document.get("off", False), Value, f"{key}.off"),
        default=_outcome(document.get("default", False), f"{key}.default"),
        salt=_expect(document.get("salt", key), str, f"{key}.salt"),
        requires=tuple((other, _expect(value, Value, f"{key}.requires")) for other, value in requires.items()),
        **_common(document, _CONDITIONS | {"serve"}, key),
    )


def parse_segment(key: str, document: Mapping) -> Segment:
    _table(document, _COMMON | {"included", "excluded"}, key)
    return Segment(
        included=frozenset(_names(document, "included", key)),
        excluded=frozenset(_names(document, "excluded", key)),
        **_common(document, _CONDITIONS, key),
    )
