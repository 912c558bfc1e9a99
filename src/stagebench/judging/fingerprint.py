"""What a test body stands on: code without its layout, comments and markers; parameters; and data files."""

import ast
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from stagebench.records.base import digest

_reads_files = cache(re.compile(r"(id|attr)='(open|read_text|read_bytes|glob|Path|__file__|rootpath)'").search)
_asserts = cache(re.compile(r"\bAssert\(|attr='(fail|raises)'").search)
_IMPORTS = ast.Import | ast.ImportFrom


@cache
def _parse(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes())


@cache
def _definitions(path: Path) -> dict[str, list[ast.stmt]]:
    """A file's statements, by the names that they bind. Under "", those that may have side effects."""
    found: dict[str, list[ast.stmt]] = {}
    for statement in _parse(path).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names = {
                statement.name,
                *("" for mark in statement.decorator_list if _names(mark) & found.keys() and _plain(mark)),
            }
        elif isinstance(statement, _IMPORTS):
            names = {"" if a.name == "*" else f"import {a.asname or a.name.partition('.')[0]}" for a in statement.names}
        else:
            names = _names(statement, ast.Store)
            assigns = names and isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
            names |= {""} if _names(statement) and not assigns else set()
        for name in names:
            found.setdefault(name, []).append(statement)
    return found


def _plain(decorator: ast.expr) -> bool:
    return not {"pytest", "mark", "fixture"} & _names(decorator)


@cache
def _inside(tree: ast.AST, kind: Any) -> list[Any]:
    """Many cases share a module, so each part of it is searched once."""
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def _names(tree: ast.AST, use: type[ast.expr_context] = ast.Load) -> set[str]:
    return {node.id for node in _inside(tree, ast.Name) if isinstance(node.ctx, use)}


@cache
def _shape(part: ast.AST) -> str:
    """The same on every Python, which ast.dump and ast.unparse are not. Newer ones add fields that stay empty."""

    def of(value: object) -> str:
        if isinstance(value, ast.AST):
            fields = sorted((name, inner) for name, inner in ast.iter_fields(value) if inner not in (None, []))
            return f"{type(value).__name__}({','.join(f'{name}={of(inner)}' for name, inner in fields)})"
        return f"[{','.join(map(of, value))}]" if isinstance(value, list) else ascii(value)

    return of(part)


def _reached(path: Path, start: Iterable[ast.AST], *more: str) -> tuple[list[ast.stmt], set[str]]:
    """The statements of a file that `start` needs, and all the names on the way."""
    pending, used = {*more, *(name for node in start for name in _names(node))}, []
    seen = set(pending)
    while pending:
        for statement in _definitions(path).get(pending.pop(), []):
            used.append(statement)
            pending |= _names(statement) - seen
            seen |= pending
    return used, seen


def _function(path: Path, function: Any) -> tuple[list[ast.stmt], list[ast.expr]] | None:
    """Its statements, and its defaults and decorators. None if it is made by a factory or inside a class."""
    node = _definitions(path).get(function.__name__, [None])[-1]
    if not isinstance(node, ast.FunctionDef):
        return None
    heading = [*node.args.defaults, *filter(None, node.args.kw_defaults), *filter(_plain, node.decorator_list)]
    return node.body[ast.get_docstring(node) is not None :], heading


def _file(thing: object) -> Path:
    return Path(getattr(inspect.getmodule(thing), "__file__", None) or "/")


def own_code(body: Any) -> ast.AST:
    functions = _definitions(_file(body)).get(body.__name__) or ast.walk(_parse(_file(body)))
    return next((node for node in functions if getattr(node, "name", "") == body.__name__), ast.Pass())


def in_suite(thing: object, root: Path) -> bool:
    ours = getattr(thing, "__module__", "").startswith("stagebench.")
    return (
        not ours and _file(thing).is_relative_to(root) and "site-packages" not in _file(thing).relative_to(root).parts
    )


def code_behind(body: Callable[..., object], *others: type) -> list[str]:
    """What the first release took for the whole. Stored runs hold digests of this, so it must never change."""
    path = _file(body)
    if (function := _function(path, body)) is None:
        return [_shape(_parse(path))]
    used, names = _reached(path, function[0], *(other.__name__ for other in others))
    homes = {_file(vars(inspect.getmodule(body)).get(name)) for name in names}
    neighbours = [_parse(home) for home in homes if home != path and home.is_relative_to(path.parent)]
    return [*map(_shape, function[0]), *sorted(set(map(_shape, [*used, *neighbours])))]


class Dependencies:
    """Found by reading the source, so that every process finds the same. In doubt, a thing is counted in."""

    def __init__(self, roots: Sequence[object], parameters: Mapping[str, object], suite: Path, material: Path) -> None:
        self._suite, self._material = suite, material
        self._nodes: dict[ast.AST, Path] = {}
        self._texts: set[str] = set()
        for root in roots:
            self._add_code(root)
        self.found = {self._describe(pair) for pair in parameters.items()}
        self.found |= set(map(_shape, self._nodes))
        # A body's own file is counted whole when in doubt, but another test's assert is no check of this one's.
        checks = (node for node, path in self._nodes.items() if node is not _parse(path) or path != _file(roots[0]))
        self.asserts = any(_asserts(_shape(node)) for node in checks)
        if any(map(_reads_files, self.found)):
            self.found |= {digest(str(path.relative_to(suite)), path.read_bytes()) for path in self._data_files()}

    def _add_code(self, thing: Any) -> None:
        if not (path := _file(thing)).is_file():
            return
        function = (
            ([], []) if thing.__name__ in _definitions(path) and inspect.isclass(thing) else _function(path, thing)
        )
        if function is None:
            self._add(_parse(path), path)
            return
        used, names = _reached(
            path, own := [*function[0], *function[1]], "", *[thing.__name__] * inspect.isclass(thing)
        )
        for node in [*own, *used]:
            self._add(node, path)
        for statement in (found for name in names for found in _definitions(path).get(f"import {name}", [])):
            self._add(statement, path)

    def _add(self, node: ast.AST, path: Path) -> None:
        if node in self._nodes:
            return
        if not isinstance(node, _IMPORTS):
            self._nodes[node] = path
        for statement in _inside(node, _IMPORTS):
            for module in _imported(statement, path, self._suite):
                self._add(_parse(module), module)

    def _describe(self, value: Any) -> str:
        if isinstance(value, Mapping):
            value = list(value.items())
        if isinstance(value, list | tuple | set | frozenset):
            parts = list(map(self._describe, value))
            return f"[{','.join(parts if isinstance(value, Sequence) else sorted(parts))}]"
        if isinstance(value, str | Path):
            self._texts.add(str(value))
            return ascii(str(value).replace(str(self._suite), ""))
        if in_suite(kind := value if inspect.isroutine(value) or inspect.isclass(value) else type(value), self._suite):
            self._add_code(kind)
        public = {} if kind is value else {k: v for k, v in getattr(value, "__dict__", {}).items() if k[0] != "_"}
        return re.sub(r" at 0x\w+", "", ascii(value)) + self._describe(public) * bool(public)

    def _data_files(self) -> set[Path]:
        """Those beside the code, and any other file or folder of the suite that a string in it names."""
        texts = {found.value for node in self._nodes for found in _inside(node, ast.Constant)}
        names = {t for t in texts | self._texts if isinstance(t, str) and t.strip("./") not in ("", "repos", "reports")}
        homes = {path.parent for path in self._nodes.values()}
        bases = {self._material, *homes, *(parent for home in homes for parent in home.parents)}
        named = {Path(os.path.normpath(base / name)) for base in bases for name in names}
        places = [path for path in named | homes if self._suite in path.parents and os.path.exists(path)]
        files = {path for place in places for path in (place, *place.rglob("[!.]*")) if path.is_file()}
        return {path for path in files if path in named or path.suffix not in (".py", ".pyc")}


@cache
def _imported(statement: ast.Import | ast.ImportFrom, path: Path, suite: Path) -> list[Path]:
    """The suite's own files that an import could mean."""

    def candidates(base: Path, name: str) -> Iterator[Path]:
        for part in filter(None, name.split(".")):
            yield from (base / f"{part}.py", (base := base / part) / "__init__.py")

    package, level = getattr(statement, "module", None) or "", getattr(statement, "level", 0)
    bases = [path.parents[level - 1]] if level else [*path.parents, *map(Path, sys.path)]
    inside = [
        base for base in bases if base.is_relative_to(suite) and "site-packages" not in base.parts[len(suite.parts) :]
    ]
    names = [
        name
        for alias in statement.names
        if not (name := f"{package}.{alias.name}").lstrip(".").startswith("stagebench")
    ]
    return [file for base in inside for name in names for file in candidates(base, name) if file.is_file()]
