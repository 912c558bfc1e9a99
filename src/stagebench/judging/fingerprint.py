"""The code that a test body stands on, without its layout, comments and markers."""

import ast
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType


@cache
def _definitions(module: ModuleType) -> dict[str, list[ast.stmt]]:
    found: dict[str, list[ast.stmt]] = {}
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            found.setdefault(statement.name, []).append(statement)
        elif not isinstance(statement, ast.Import | ast.ImportFrom):
            for name in _names(statement, ast.Store):
                found.setdefault(name, []).append(statement)
    return found


def _names(tree: ast.AST, use: type[ast.expr_context] = ast.Load) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _shape(part: object) -> str:
    """The same on every Python, which ast.dump and ast.unparse are not. Newer ones add fields that stay empty."""
    if isinstance(part, ast.AST):
        fields = sorted((name, value) for name, value in ast.iter_fields(part) if value not in (None, []))
        return f"{type(part).__name__}({','.join(f'{name}={_shape(value)}' for name, value in fields)})"
    return f"[{','.join(map(_shape, part))}]" if isinstance(part, list) else ascii(part)


def code_behind(body: Callable[..., object], *others: type) -> list[str]:
    """The body's statements, whatever they and `others` use from its file, and the neighbouring files that they use."""
    module = inspect.getmodule(body)
    assert module
    definitions, folder = _definitions(module), Path(inspect.getfile(body)).parent
    function = definitions.get(body.__name__, [None])[-1]
    if not isinstance(function, ast.FunctionDef):  # made by a factory or inside a class
        return [_shape(ast.parse(inspect.getsource(module)))]
    statements = function.body[1:] if ast.get_docstring(function) is not None else function.body
    pending = {name for statement in statements for name in _names(statement)} | {other.__name__ for other in others}
    used, seen = set(), set(pending)
    while pending:
        name = pending.pop()
        for statement in definitions.get(name, []):
            used.add(_shape(statement))
            pending |= _names(statement) - seen
            seen |= pending
        home = inspect.getmodule(vars(module).get(name))
        if home and home is not module and Path(getattr(home, "__file__", None) or "/").is_relative_to(folder):
            used.add(_shape(ast.parse(inspect.getsource(home))))
    return [*map(_shape, statements), *sorted(used)]
