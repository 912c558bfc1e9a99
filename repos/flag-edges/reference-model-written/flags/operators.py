"""The tests that a clause can make. An attribute of the wrong type never passes one."""

import re
from collections.abc import Callable
from operator import ge, lt

from .models import Clause, User, Value

Test = Callable[[Value, Value], bool]

_VERSION = re.compile(r"([0-9]+)(?:\.([0-9]+))?(?:\.([0-9]+))?")


def same(first: Value, second: Value) -> bool:
    """As in JSON, where true is not 1."""
    return first == second and isinstance(first, bool) == isinstance(second, bool)


def _text(value: Value) -> str | None:
    return value.casefold() if isinstance(value, str) else None


def _number(value: Value) -> float | None:
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _version(value: Value) -> tuple[int, ...] | None:
    match = _VERSION.fullmatch(value) if isinstance(value, str) else None
    return tuple(map(int, match.groups("0"))) if match else None


def _on(convert: Callable, compare: Callable) -> Test:
    def test(found: Value, wanted: Value) -> bool:
        left, right = convert(found), convert(wanted)
        return left is not None and right is not None and compare(left, right)

    return test


OPERATORS: dict[str, Test] = {
    "is": same,
    "starts with": _on(_text, str.startswith),
    "ends with": _on(_text, str.endswith),
    "contains": _on(_text, str.__contains__),
    "below": _on(_number, lt),
    "at least": _on(_number, ge),
    "version below": _on(_version, lt),
    "version at least": _on(_version, ge),
}


def passes(clause: Clause, user: User) -> bool:
    """Any of the user's values may pass against any of the clause's. A user without the attribute fails either way."""
    found = user.values(clause.attribute)
    test = OPERATORS[clause.operator]
    return bool(found) and any(test(one, wanted) for one in found for wanted in clause.values) != clause.negate
