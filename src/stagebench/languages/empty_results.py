"""An empty value of the type that a function returns.

A test that only loops over a result crashes on None or nil, and so seems to check it. It passes an empty list.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from stagebench.languages.mutations import BINARY
from stagebench.languages.syntax import Definition

if TYPE_CHECKING:
    from tree_sitter import Node

_SCOPES = {
    "function_definition", "lambda", "func_literal", "arrow_function", "function_expression", "function_declaration",
    "method_definition",
}  # fmt: skip
_BINDINGS = {"assignment", "variable_declarator", "short_var_declaration", "var_spec"}
_BY_NODE = {
    **dict.fromkeys(("list", "list_comprehension", "generator_expression", "array"), b"[]"),
    **dict.fromkeys(("dictionary", "dictionary_comprehension", "object", "hash"), b"{}"),
    **dict.fromkeys(("string", "concatenated_string", "template_string"), b'""'),
    **dict.fromkeys(("set", "set_comprehension"), b"set()"),
    **dict.fromkeys(("integer", "float", "number"), b"0"),
    **dict.fromkeys(("comparison_operator", "not_operator", "true", "false"), b"true"),
}
# The names of types, and of well-known functions that return one.
_BY_NAME = {
    **dict.fromkeys(b"list List Sequence Iterable Iterator Array sorted split map filter select to_a".split(), b"[]"),
    **dict.fromkeys(b"dict Dict Mapping Record to_h".split(), b"{}"),
    **dict.fromkeys(b"str string String join format strip replace gsub to_s toString".split(), b'""'),
    **dict.fromkeys(b"int float number len".split(), b"0"),
    **dict.fromkeys(b"bool boolean any all isinstance".split(), b"true"),
    b"set": b"set()",
    b"bytes": b'b""',
}
_COMPARISONS = {b"==", b"===", b"!=", b"!==", b"<", b"<=", b">", b">="}
_RUBY_WITHOUT_RESULT = re.compile(r"(initialize|[\w\]]=)$")  # a constructor or a setter, and no comparison
_GO_CONVERSION = re.compile(rb"u?int\d*|float\d+|string|bool|byte|rune")


def empty_body(language: str, function: Definition) -> bytes | None:
    """None if it returns nothing, or nothing that can be empty."""
    if language == "rust":  # its idle body has the right type already, but `unwrap` panics on None
        declared = function.node.child_by_field_name("return_type")
        return b"Some(Default::default())" if declared and (declared.text or b"").startswith(b"Option<") else None
    if language == "python" and any(node.type == "yield" for node in _own(function.node)):
        return b"return; yield"
    value = _go_values(function) if language == "go" else _dynamic_value(language, function)
    return value and b"return " + value


def _own(node: Node) -> Iterator[Node]:
    """Without the functions inside it."""
    for child in node.named_children:
        if child.type not in _SCOPES:
            yield child
            yield from _own(child)


def _returned(function: Definition) -> list[Node]:
    """The last first, since that is most often the main result."""
    returns = [node for node in _own(function.node) if node.type in ("return_statement", "return")]
    return [node.named_children[0] for node in reversed(returns) if node.named_children]


def _origin(value: Node, function: Definition) -> Node:
    """What a variable was first given, or in Go its declared type. Anything else is its own origin."""
    for node in _own(function.node) if value.type == "identifier" else ():
        if node.type in _BINDINGS and node.named_children[0].text == value.text:
            given = node.child_by_field_name("type") if node.type == "var_spec" else None
            return given or _sole(node.named_children[-1])
    return value


def _sole(node: Node) -> Node:
    wraps = node.type in ("expression_list", "argument_list", "parenthesized_expression")
    return _sole(node.named_children[0]) if wraps and node.named_child_count == 1 else node


def _dynamic_value(language: str, function: Definition) -> bytes | None:
    values = _returned(function)
    if language == "ruby" and not _RUBY_WITHOUT_RESULT.search(function.name):
        body = function.node.child_by_field_name("body")
        values += [node for node in (body.named_children if body else ()) if node.type != "comment"][-1:]
    if not values:
        return None
    declared = function.node.child_by_field_name("return_type")
    annotation = (declared.text or b"") if declared else b""
    names = [name for name in re.findall(rb"\w+", annotation) if name.lower() not in (b"any", b"unknown")]
    is_question = function.name.endswith("?") or function.name.rpartition(".")[2].encode() in _COMPARISONS
    guesses = [
        b"true" if is_question else None,
        b"[]" if annotation.endswith(b"[]") else None,
        *(_BY_NAME.get(name) for name in names if b"tuple" not in annotation.lower()),
        *(_empty_like(value, function) for value in values),
        # Of all values, this one lets the most loops and look-ups through.
        None if names else b"{}" if language == "python" else b"[]",
    ]
    found = next(filter(None, guesses), None)
    return found.replace(b"true", b"True") if found and language == "python" else found


def _empty_like(value: Node, function: Definition) -> bytes | None:
    node = _origin(_sole(value), function)
    if node.type in ("tuple", "expression_list"):
        parts = [_origin(part, function) for part in node.named_children if part.type != "comment"]
        return b"(%s)" % b"".join(b"%s," % _BY_NODE.get(part.type, b"{}") for part in parts)
    if node.type in BINARY and node.children[1].text in _COMPARISONS:
        return b"true"
    if called := node.child_by_field_name("function") or node.child_by_field_name("method"):
        return _BY_NAME.get((called.text or b"").rpartition(b".")[2])
    return _BY_NODE.get(node.type)


def hides_result_type(function: Definition) -> bool:
    """A Go function that returns `any`, and whose body never spells out what that is."""
    return any(kind.text in (b"interface{}", b"any") and not value for kind, value in _go_results(function))


def _go_values(function: Definition) -> bytes | None:
    results = _go_results(function)
    if not any(value for _, value in results):
        return None
    return b", ".join(value or go_zero(kind.text) for kind, value in results)


def _go_results(function: Definition) -> list[tuple[Node, bytes | None]]:
    kinds = go_result_types(function)
    rows = [row.named_children for row in _returned(function) if row.named_child_count == len(kinds)]
    return [(kind, _go_value(kind, [_origin(row[n], function) for row in rows])) for n, kind in enumerate(kinds)]


def go_zero(kind: bytes | None) -> bytes:
    return b"*new(%s)" % kind


def go_result_types(function: Definition) -> list[Node]:
    """One for each value, also where several names share a type."""
    result = function.node.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return [result] if result else []
    return [
        kind
        for part in result.named_children
        if (kind := part.child_by_field_name("type"))
        for _ in part.children_by_field_name("name") or [part]
    ]


def _go_value(kind: Node, returned: list[Node]) -> bytes | None:
    """None where the zero value of `kind` will do."""
    if kind.text == b"error" or _GO_CONVERSION.fullmatch(kind.text or b""):
        return None
    return next(filter(None, map(_go_empty, [kind, *returned])), None)


def _go_empty(node: Node) -> bytes | None:
    """Of a type, or of an expression that spells its type out."""
    if node.type in ("slice_type", "map_type"):
        return b"%s{}" % node.text
    if node.type == "pointer_type":
        return b"new(%s)" % node.named_children[0].text
    if node.type == "composite_literal":
        return b"%s{}" % node.named_children[0].text
    if node.type == "unary_expression" and node.named_children[0].type == "composite_literal":
        return b"&%s{}" % node.named_children[0].named_children[0].text
    if node.type == "call_expression":
        called, arguments = node.named_children[0].text or b"", node.named_children[-1].named_children
        if called == b"make":
            return b"make(%s, 0)" % arguments[0].text
        if _GO_CONVERSION.fullmatch(called):
            return go_zero(called)
    return None
