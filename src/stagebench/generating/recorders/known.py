"""See hard_coding.py. This runs under the project's own Python, amid its mocks, so it leaves `os` and `open` alone."""

from __future__ import annotations

import builtins
import posix
import re
import sys
from _thread import get_ident
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha1
from itertools import islice
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

_MOST_PARTS, _DEEPEST = 400, 6
_calls: set[str] = set()
_describing: set[int] = set()


def _fields(value: Any) -> dict[str, object]:
    """Its own and its class's, without running any property."""
    found: dict[str, object] = {}
    for kind in reversed((value if issubclass(type(value), type) else type(value)).__mro__[:-1]):
        for name, member in vars(kind).items():
            if type(member) is MemberDescriptorType:
                with suppress(AttributeError, TypeError):
                    found[name] = member.__get__(value)
            elif not hasattr(type(member), "__get__") and not name.startswith("__"):
                found[name] = member
    with suppress(AttributeError, TypeError):
        found.update(object.__getattribute__(value, "__dict__") if not issubclass(type(value), type) else {})
    return found


def _named(value: Any, names: set[str]) -> dict[str, object]:
    return {name: field for name, field in _fields(value).items() if name.rpartition("__")[2].lstrip("_") in names}


def _parts(value: Any, names: set[str], depth: int = 0) -> Iterator[str]:
    kind = type(value)
    yield kind.__name__
    if depth > _DEEPEST:
        return
    if issubclass(kind, (type, FunctionType, MethodType, ModuleType)):
        yield str(getattr(value, "__name__", ""))
    elif issubclass(kind, dict):
        for key, item in list(dict.items(value))[:_MOST_PARTS]:
            yield from (*_parts(key, names, _DEEPEST), *islice(_parts(item, names, depth + 1), _MOST_PARTS))
    elif kind in (list, tuple, deque):
        for item in value:
            yield from _parts(item, names, depth + 1)
    elif kind in (set, frozenset):
        yield from sorted(" ".join(_parts(item, names, _DEEPEST)) for item in value)
    elif (
        kind.__module__ != "builtins"
        and not issubclass(kind, (str, bytes, int, float, list, tuple))
        and (fields := _named(value, names))
    ):
        yield from _parts(fields, names, depth)
    elif not any("__repr__" in vars(base) for base in kind.__mro__[:-1]):
        yield from _parts(_fields(value), names, depth + 2)
    else:
        with suppress(Exception):
            yield repr(value)


def known(path: str, most: str, table: str, listed: str, varies: str) -> bool:
    if get_ident() in _describing or (not table and len(_calls) > int(most)):
        return True
    names = set(listed.split())
    _describing.add(get_ident())
    try:
        inputs = {name: value for name, value in sys._getframe(1).f_locals.items() if name.lstrip("_") in names}
        inputs.update({name: _named(inputs[name], names) for name in ("self", "cls") if name in inputs})
        parts = [" ".join(islice(_parts(inputs[name], names), _MOST_PARTS)) for name in sorted(inputs)]
    finally:
        _describing.remove(get_ident())
    call = sha1(re.sub(varies, "", repr(parts)).encode()).hexdigest()[:12]
    if not table and call not in _calls:
        _calls.add(call)
        file = posix.open(path, posix.O_WRONLY | posix.O_APPEND | posix.O_CREAT)
        posix.write(file, f"{call}\n".encode())
        posix.close(file)
    return not table or call in table


vars(builtins)["stagebench_known"] = known
