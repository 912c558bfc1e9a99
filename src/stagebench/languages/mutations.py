"""Faults of the kinds that people make, as small edits to a function. None leaves a trace in layout or comments."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stagebench.languages.syntax import Definition, walk

if TYPE_CHECKING:
    from tree_sitter import Node

BOUNDARY, CONDITION, GUARD, UPDATE, ARGUMENTS, NAME, OPERATOR = KINDS = (
    "boundary",
    "wrong condition",
    "dropped guard",
    "dropped update",
    "swapped arguments",
    "similar name",
    "wrong operator",
)
BLOCKS = {"block", "statement_block", "statement_list", "body_statement", "then", "do", "else"}
IFS = {"if_statement", "if_expression", "if", "unless", "if_modifier", "unless_modifier"}
BINARY = {"comparison_operator", "boolean_operator", "binary_operator", "binary_expression", "binary"}
_UPDATES = {
    "assignment", "augmented_assignment", "assignment_expression", "augmented_assignment_expression",
    "update_expression", "assignment_statement", "inc_statement", "dec_statement", "compound_assignment_expr",
    "operator_assignment", "call", "call_expression", "delete_statement",
}  # fmt: skip
_NAMES = {"identifier", "property_identifier", "field_identifier", "instance_variable"}
_PLAIN_VALUES = _NAMES | {"attribute", "member_expression", "selector_expression", "field_expression"}
_TYPES = {"type", "type_annotation", "type_arguments", "decorator", "attribute_item"}
_LEAVES = re.compile(rb"\{?\s*(return|raise|throw|continue|break|next)\b")
_REPORTS = re.compile(rb"(?i)\s*(self\.|this\.)?_?(log|print|warn|debug|console|super\b|assert|t\.|fmt\.)")


def _both_ways(*pairs: str) -> dict[bytes, bytes]:
    words = [pair.encode().split() for pair in pairs]
    return {**dict(map(tuple, words)), **{second: first for first, second in words}}  # type: ignore[arg-type]


_OPERATORS = {
    BOUNDARY: _both_ways("< <=", "> >="),
    CONDITION: _both_ways("== !=", "=== !==", "and or", "&& ||"),
    OPERATOR: _both_ways("+ -"),
}
_TWINS = _both_ways(
    *("min max", "any all", "first last", "keys values", "lower upper", "startswith endswith", "lstrip rstrip"),
    *("startsWith endsWith", "start_with? end_with?", "starts_with ends_with", "HasPrefix HasSuffix", "some every"),
    *("TrimPrefix TrimSuffix", "indexOf lastIndexOf", "Index LastIndex", "find rfind", "split rsplit", "floor ceil"),
    *("push unshift", "pop shift", "is_some is_none", "is_ok is_err", "any? all?", "select reject", "append extend"),
    *("toLowerCase toUpperCase", "downcase upcase", "ToLower ToUpper", "True False", "true false"),
)
_OPPOSITES = [{"start", "end"}, {"left", "right"}, {"key", "value"}, {"low", "high"}, {"old", "new"}, {"src", "dst"}]


@dataclass(frozen=True)
class Mutation:
    kind: str
    start: int
    end: int
    text: bytes

    def applied(self, source: bytes) -> bytes:
        return source[: self.start] + self.text + source[self.end :]


def mutations(source: bytes, function: Definition) -> list[Mutation]:
    """In source order. Some will not compile, and some change nothing: only the tests can tell."""
    body = function.node.child_by_field_name("body")
    if body is None:
        return []
    names = {node.text or b"" for node in walk(function.node) if node.type in _NAMES and not _is_member(node)}
    members = {node.text or b"" for node in walk(body) if node.type in _NAMES and _is_member(node)}
    found, skip_to = [], 0
    for node in walk(body):
        if node.type in _TYPES or "comment" in node.type or (_is_statement(node) and _REPORTS.match(node.text or b"")):
            skip_to = max(skip_to, node.end_byte)
        if node.start_byte >= skip_to:
            found += [*_operators(node), *_drops(node, source), *_swaps(node, source)]
            found += _renames(node, members if _is_member(node) else names)
    return list(dict.fromkeys(found))


def _replace(kind: str, node: Node, text: bytes | None) -> Mutation:
    return Mutation(kind, node.start_byte, node.end_byte, text or b"")


def _operators(node: Node) -> Iterator[Mutation]:
    if node.type in BINARY and len(node.children) == 3:
        left, operator, right = node.children
        symbol = operator.text or b""
        texts = any("string" in side.type for side in (left, right))
        for kind, swaps in _OPERATORS.items():
            if symbol in swaps and not (kind == OPERATOR and texts):
                yield _replace(kind, operator, swaps[symbol])
        if symbol in (b"+", b"-") and right.text == b"1":
            yield _replace(BOUNDARY, node, left.text)
        if symbol in (b"and", b"&&", b"or", b"||") and node.start_point.row == node.end_point.row:
            yield _replace(GUARD, node, left.text)
        if symbol in (b"is not", b"not in", b"is", b"in"):
            flipped = {b"is": b"is not", b"in": b"not in", b"is not": b"is", b"not in": b"in"}
            yield _replace(CONDITION, operator, flipped[symbol])
    elif node.type in ("not_operator", "unary_expression", "unary") and node.children[0].text in (b"not", b"!"):
        yield _replace(CONDITION, node, node.children[-1].text)
    elif (
        node.text in (b"0", b"1")
        and node.parent
        and re.search("slice|subscript|index|range|element_ref", node.parent.type)
    ):
        yield _replace(BOUNDARY, node, b"1" if node.text == b"0" else b"0")
    elif node.type in ("true", "false", "boolean_literal") and node.text in _TWINS:
        yield _replace(CONDITION, node, _TWINS[node.text])


def _is_statement(node: Node) -> bool:
    return node.parent is not None and node.parent.type in BLOCKS


def _drops(node: Node, source: bytes) -> Iterator[Mutation]:
    """Only a statement that has lines of its own, no comment about it, and others beside it."""
    if not _is_statement(node):
        return
    inner = node.named_children[0] if node.type == "expression_statement" and node.named_children else node
    before, after = node.prev_named_sibling, node.next_named_sibling
    if inner.type in IFS:
        then = inner.child_by_field_name("consequence") or inner.child_by_field_name("body")
        test = inner.child_by_field_name("condition")
        plain = test and not re.search(rb"\b(and|or)\b|&&|\|\||\n", test.text or b"")
        if not (plain and then and _LEAVES.match(then.text or b"") and not inner.child_by_field_name("alternative")):
            return
    elif inner.type not in _UPDATES or (inner.type == "assignment" and _declares(inner)):
        return
    first, last = source.rfind(b"\n", 0, node.start_byte) + 1, source.find(b"\n", node.end_byte) + 1
    alone = not source[first : node.start_byte].strip() and last and not source[node.end_byte : last].strip(b"; \t\r\n")
    above = source[:first].rstrip().rpartition(b"\n")[2].lstrip()
    others = [
        one for one in (before, after) if one and "comment" not in one.type and (one.text or b"")[:1] not in b"\"'"
    ]
    if alone and others and not above.startswith((b"#", b"//", b"/*", b"*")):
        blank_above = re.search(rb"\n([ \t\r]*\n)\Z", source[max(first - 200, 0) : first])
        blank_below = re.match(rb"[ \t\r]*\n", source[last:])
        if after and blank_below and (blank_above or before not in others):
            last += blank_below.end()
        elif after is None and blank_above:
            first -= len(blank_above[1])
        yield Mutation(GUARD if inner.type in IFS else UPDATE, first, last, b"")


def _declares(assignment: Node) -> bool:
    """The first assignment to a local name. Dropping it gives a NameError, which nobody would leave in."""
    target, scope = assignment.child_by_field_name("left"), assignment
    if target is None or target.type not in ("identifier", "pattern_list", "left_assignment_list"):
        return False
    while scope.parent and scope.type not in ("function_definition", "method", "singleton_method"):
        scope = scope.parent
    return not any(node.text == target.text and node.end_byte <= target.start_byte for node in walk(scope))


def _swaps(node: Node, source: bytes) -> Iterator[Mutation]:
    if node.type in ("argument_list", "arguments") and not re.match(rb"(isinstance|issubclass|\w+attr)\(", _call(node)):
        for first, second in zip(node.named_children, node.named_children[1:], strict=False):
            if {first.type, second.type} <= _PLAIN_VALUES and first.text != second.text:
                between = source[first.end_byte : second.start_byte]
                yield Mutation(
                    ARGUMENTS,
                    first.start_byte,
                    second.end_byte,
                    b"".join([second.text or b"", between, first.text or b""]),
                )


def _call(arguments: Node) -> bytes:
    return (arguments.parent and arguments.parent.text) or b""


def _is_member(node: Node) -> bool:
    parent = node.parent
    fields = ("attribute", "property", "field", "method")
    return parent is not None and any(parent.child_by_field_name(field) == node for field in fields)


def _renames(node: Node, names: set[bytes]) -> Iterator[Mutation]:
    parent = node.parent
    if node.type not in _NAMES or parent is None or (own := node.text or b"") == b"self":
        return
    is_bound = any(parent.child_by_field_name(field) == node for field in ("name", "left", "pattern", "key"))
    if is_bound and parent.type not in BINARY:
        return
    twins = [_TWINS[own]] if own in _TWINS else []
    for other in twins or sorted(name for name in names if name != own and _alike(own.decode(), name.decode()))[:1]:
        yield _replace(NAME, node, other)


def _alike(first: str, second: str) -> bool:
    ours, theirs = (set(re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", name)) for name in (first, second))
    if first[:1].isupper() != second[:1].isupper():
        return False
    shared_word = ours & theirs and difflib.SequenceMatcher(None, first, second).ratio() >= 0.6
    return bool(shared_word) or {word.lower() for word in ours ^ theirs} in _OPPOSITES
