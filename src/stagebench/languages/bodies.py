"""Other bodies for a function: none at all, for a model to fill in, and trivial ones that its tests must stop."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stagebench.languages import language_of
from stagebench.languages.empty_results import empty_body, go_result_types, go_zero
from stagebench.languages.language import Language
from stagebench.languages.mutations import BINARY, IFS, Mutation
from stagebench.languages.syntax import Definition, parse, walk

if TYPE_CHECKING:
    from tree_sitter import Node

REMOVED, TRIVIAL, BLANKED = "removed", "trivial", "blanked"

_CONSTANT = re.compile(rb"\breturn +((?i:true|false)|-?\d+|\"\"|''|\[\]|\{\})[ ;\r]*$", re.MULTILINE)
_NAMED_OR_TEXT = re.compile(
    rb"\breturn +((?:\w+(?:\.|::))*[A-Z][A-Z\d_]+|\"[^\"\n#]+\"|'[^'\n]+')[ ;\r]*$", re.MULTILINE
)
_FILE_START = re.compile(rb"(?:\xef\xbb\xbf)?(?:#!.*\n)?")
_RETURNS = {"return_statement", "return_expression", "return"}
_STORES = {"assignment", "assignment_expression"}
_FIELDS = {"attribute", "member_expression", "field_expression", "instance_variable"}
_MOST_BLANKED = 6
_BRANCHES = IFS | {
    "elif_clause", "elsif", "except_clause", "catch_clause", "rescue", "when", "match_arm", "expression_case",
    "type_case", "switch_case", "case_clause", "conditional_expression", "ternary_expression", "conditional",
}  # fmt: skip


def branches(function: Definition) -> int:
    return sum(node.type in _BRANCHES for node in walk(function.node))


def code_span(path: str, source: bytes, function: Definition) -> tuple[int, int] | None:
    """The bytes of its body, from the first statement or comment to the last, without braces or a docstring.

    None unless the body has lines of its own.
    """
    body = function.node.child_by_field_name("body")
    if body is None or function.body is None:
        return None
    start, end = function.body
    if source[start : start + 1] == b"{" and body.type in ("block", "statement_block") and not path.endswith(".py"):
        start, end = start + 1, end - 1
    elif body.type not in ("block", "body_statement"):
        return None
    elif _is_docstring(body.named_children[0]) and path.endswith(".py"):
        start = source.find(b"\n", body.named_children[0].end_byte) % (len(source) + 1)
    else:
        while (comment := body.prev_sibling) and comment.type == "comment" and _starts_line(source, comment.start_byte):
            start, body = comment.start_byte, comment
    text = source[start:end]
    start, end = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
    return (start, end) if start < end and _starts_line(source, start) else None


def _starts_line(source: bytes, at: int) -> bool:
    return not source[source.rfind(b"\n", 0, at) + 1 : at].strip()


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and node.named_children[0].type == "string"


def _language(path: str) -> Language:
    language = language_of(path)
    assert language
    return language


def removed(path: str, span: tuple[int, int]) -> Mutation:
    return Mutation(REMOVED, *span, _language(path).missing_body.encode())


def trivial(path: str, source: bytes, function: Definition, span: tuple[int, int]) -> list[Mutation]:
    """Doing nothing; and returning an empty value, the first argument, or a constant that the real body can return."""
    parameters = function.node.child_by_field_name("parameters")
    names = [node.text for node in walk(parameters) if node.type == "identifier"] if parameters else []
    values = [*dict.fromkeys(_CONSTANT.findall(source[span[0] : span[1]]))][:2]
    if result := function.node.child_by_field_name("return_type") or function.node.child_by_field_name("result"):
        values = (
            [b"true", b"false"] if (result.text or b"").strip(b": ") in (b"bool", b"boolean") and not values else values
        )
    values = values or [name for name in names if name and name not in (b"self", b"cls")][:1]
    values += _NAMED_OR_TEXT.findall(source[span[0] : span[1]])[-1:]
    returns = [
        b"return %s" % (value.title() if path.endswith(".py") and value in (b"true", b"false") else value)
        for value in values
    ]
    bodies = [_idle_body(path, function), *returns, empty_body(_language(path).name, function)]
    return [Mutation(TRIVIAL, *span, text) for text in dict.fromkeys(bodies) if text is not None]


def _idle_body(path: str, function: Definition) -> bytes:
    language = _language(path)
    result = function.node.child_by_field_name("return_type") or function.node.child_by_field_name("result")
    if language.name == "go" and result:
        return b"return " + b", ".join(go_zero(kind.text) for kind in go_result_types(function))
    if language.name == "rust" and result and b"Result" in (result.text or b""):
        return b"Ok(%s)" % language.idle_body.encode()
    return language.idle_body.encode()


def blanked(path: str, function: Definition, span: tuple[int, int]) -> list[Mutation]:
    """The real body without one of its results: a computed value that it returns, or stores in a field.

    Of a value with a fallback, such as `key or name`, only the fallback is left.
    """
    nothing, found = _language(path).no_value.encode(), []
    idle = _idle_body(path, function)
    for node in walk(function.node):
        if (node.start_byte, node.end_byte) == span and node.type in _RETURNS:
            continue  # that would be the idle body
        if node.type in _RETURNS and node.named_children and _is_computed(node.named_children[0]):
            # Go refuses a variable that nothing uses.
            uses = b"if false { %s }; " % node.text if path.endswith(".go") else b""
            blank = uses + b"return " + idle.removeprefix(b"return").strip()
            found.append(Mutation(BLANKED, node.start_byte, node.end_byte, blank))
        elif node.type in _STORES and nothing:
            field, value = node.child_by_field_name("left"), node.child_by_field_name("right")
            if field and field.type in _FIELDS and value and _is_computed(value):
                found.append(Mutation(BLANKED, value.start_byte, value.end_byte, nothing))
        elif node.type in BINARY and node.children[1].text in (b"or", b"||", b"??") and _is_result(node):
            found.append(Mutation(BLANKED, node.start_byte, node.end_byte, node.children[2].text or b""))
    return found[:_MOST_BLANKED]


def _is_result(value: Node) -> bool:
    return value.parent is not None and value.parent.type in _RETURNS | _STORES


def _is_computed(value: Node) -> bool:
    return any(node.type in ("identifier", "instance_variable", "this", "self") for node in walk(value))


def is_typescript(path: str) -> bool:
    return _language(path).name == "typescript"


def without_type_checks(path: str, source: bytes) -> bytes:
    """A reply can turn them off too, so a wrong body that only TypeScript refuses has not been stopped."""
    return _FILE_START.sub(rb"\g<0>// @ts-nocheck\n", source, count=1) if is_typescript(path) else source


def without_unused_imports(path: str, source: bytes) -> bytes:
    """Go refuses a file that has one."""
    if not path.endswith(".go") or (tree := parse(path, source)) is None:
        return source
    nodes = list(walk(tree.root_node))
    used = {node.named_children[0].text for node in nodes if node.type in ("selector_expression", "qualified_type")}
    for spec in reversed([node for node in nodes if node.type == "import_spec"]):
        name = re.sub(rb'/v\d+"$|"', b"", spec.named_children[0].text or b"").rpartition(b"/")[2]
        if name not in used and name.isalnum():
            first, last = source.rfind(b"\n", 0, spec.start_byte) + 1, source.find(b"\n", spec.end_byte) + 1
            source = source[:first] + source[last:]
    return source
