"""The code of tests, and showing it with its set-up, or with some of its answers left out."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from textwrap import dedent
from typing import TYPE_CHECKING

from stagebench.cases.material import Tree, as_text
from stagebench.languages.inline_tests import INLINE
from stagebench.languages.mutations import BINARY
from stagebench.languages.syntax import definitions, parse, walk
from stagebench.mining.change import Span

if TYPE_CHECKING:
    from tree_sitter import Node

GAP = "…"
NAME = re.compile(r"\b[^\W\d]\w+\b")
STRINGS = {"string", "string_literal", "interpreted_string_literal", "raw_string_literal", "template_string"}
_NUMBERS = {"integer", "float", "number", "integer_literal", "float_literal", "int_literal"}
_DECLARES = re.compile(rb"(t\.)?(it|test|specify|should|example|scenario)\b")
_ASSERTS = re.compile(r"(?i)^\W*(self\.|t\.)?(assert|refute|expect|require\.|must)|\.(must|should)[_.]")
_SETS_UP = re.compile(r"(before(Each|All)?|around|setup|subject|let|const|var|def|function)\b")
_AUTOUSE = re.compile(r"\s*@[\w.]*fixture\([^)]*autouse=True")
_CHECKS = re.compile(r"assert|expect\(|\bt\.(Error|Fatal)")
_MULTILINE = {*STRINGS, "heredoc_body"}
_SHORT_TEST, _MANY_VALUES = 5, 12
_LONGEST_SET_UP = 1200
_CALLS = {"call", "call_expression"}
_CLASSES = {"class_definition", "class"}
_VARIABLES = {"assignment", "variable_declarator", "var_spec", "const_spec", "const_item", "static_item"}
_FUNCTIONS = {"arrow_function", "function_expression"}
_TABLES = {"list", "array", "array_expression", "literal_value"}


@dataclass(frozen=True)
class TestCode:
    """A test, or something that stands beside tests in their file."""

    __test__ = False
    path: str
    name: str
    span: Span
    text: str
    node: Node = field(compare=False, repr=False)
    start: int = field(compare=False)
    is_type: bool = False

    @cached_property
    def is_call(self) -> bool:
        """Such as it("…", …), whose name is its title."""
        return self.node.type in _CALLS

    @cached_property
    def groups(self) -> list[Node]:
        """The calls around it, such as describe("…", …), the outermost first."""
        return [node for node in _ancestors(self.node) if self.is_call and node.type in _CALLS][::-1]

    @cached_property
    def question(self) -> tuple[object, ...]:
        """The same for tests of one title in one group, which ask one thing with its input spelled in two ways."""
        return (self.path, self.name, *(group.start_byte for group in self.groups)) if self.is_call else (self,)

    @cached_property
    def bare_name(self) -> str:
        return self.name.rpartition(".")[2] if re.fullmatch(r"[\w.]+", self.name) else self.name


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def written_text(node: Node) -> str | None:
    """Of a string, or of a sum that has one, where ${} stands for each other part. None for anything else."""
    if node.type in STRINGS:
        return text_of(node)[node.children[0].end_byte - node.start_byte : -1]
    if node.type == "chained_string" or (node.type in BINARY and node.children[1].text == b"+"):
        parts = [written_text(part) for part in node.named_children if "comment" not in part.type]
        return "".join("${}" if part is None else part for part in parts) if any(parts) else None
    return None


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments") if call.type in _CALLS else None
    return arguments.named_children if arguments else []


def _title_of(node: Node) -> str | None:
    """Of a call such as it("…", …)."""
    arguments = arguments_of(node)
    return written_text(arguments[0]) if arguments and _DECLARES.match(node.text or b"") else None


def _piece(path: str, source: bytes, name: str, start: int, end: int, node: Node, is_type: bool = False) -> TestCode:
    start, first = source.rfind(b"\n", 0, start) + 1, source.count(b"\n", 0, start) + 1
    text = source[start:end].decode()
    return TestCode(path, name, (first, first + text.count("\n")), text, node, start, is_type)


@lru_cache(maxsize=2000)
def variables_in(path: str, content: bytes) -> list[TestCode]:
    """Those at the top of the file, where one statement declares one."""
    source, found = (as_text(content) or "").encode(), []
    tree = parse(path.removesuffix(INLINE), source)
    for statement in tree.root_node.named_children if tree else ():
        nodes = [statement] if statement.type in _VARIABLES else statement.named_children
        declared = [node for node in nodes if node.type in _VARIABLES]
        if len(declared) == 1 and declared[0].named_children[-1].type not in _FUNCTIONS:
            name = declared[0].child_by_field_name("name") or declared[0].named_children[0]
            found.append(_piece(path, source, text_of(name), statement.start_byte, statement.end_byte, statement))
    return found


@lru_cache(maxsize=2000)
def code_in(path: str, content: bytes) -> list[TestCode]:
    """Functions and types that are in no function, and calls such as it("…", …)."""
    source, readable = (as_text(content) or "").encode(), path.removesuffix(INLINE)
    if (tree := parse(readable, source)) is None:
        return []
    calls, piece = [], partial(_piece, path, source)
    for node in walk(tree.root_node) if not readable.endswith((".py", ".go", ".rs")) else ():
        if title := _title_of(node):
            calls.append(piece(title, node.start_byte, node.end_byte, node))
    found, end = [], 0
    for one in definitions(readable, source):
        inside_call = any(call.start <= one.start and one.end <= call.node.end_byte for call in calls)
        if one.start >= end and not inside_call:
            found.append(piece(one.name, one.start, one.end, one.node, one.kind == "type"))
            end = one.end if one.kind == "function" else end
    return sorted(found + calls, key=lambda code: code.span)


def _opening(group: Node) -> str:
    """Its first line, or all the lines of its title. A table of rows before the title stays out, as it has answers."""
    arguments, first = arguments_of(group), group.start_point.row
    titles = (node for node in arguments if written_text(node) and arguments[0].start_point.row == first)
    return _down_to(max((node.end_point.row for node in titles), default=first), group)


def _down_to(row: int, node: Node) -> str:
    """Its lines as far as this row of the file, with the margin of the first."""
    return " " * node.start_point.column + "\n".join(text_of(node).split("\n")[: row - node.start_point.row + 1])


def _class_lines(code: TestCode) -> list[str]:
    """Without them, nothing would tell which `setUp` or fixture belongs to which test."""
    lines = []
    for owner in reversed([node for node in _ancestors(code.node) if node.type in _CLASSES]):
        last = owner.child_by_field_name("superclasses") or owner.child_by_field_name("superclass") or owner.children[1]
        if last.end_point.row + 1 < code.span[0]:
            lines.append(_down_to(last.end_point.row, owner))
    return lines


def _surroundings(code: TestCode) -> str:
    """The opening of each class and group around it, with the set-up that the group gives its tests."""
    lines, inside = _class_lines(code), [code.node, *_ancestors(code.node)]
    for group in code.groups:
        lines.append(_opening(group))
        block = next((node for node in reversed(inside[: inside.index(group)]) if _is_block(node)), None)
        block = (
            next((node for node in block.named_children if node in inside and _is_block(node)), block)
            if block
            else None
        )
        for statement in block.named_children if block else ():
            sets_up = _SETS_UP.match(text := text_of(statement)) or statement.type == "assignment"
            if sets_up and statement not in inside and len(text) < _LONGEST_SET_UP:
                lines.append(" " * statement.start_point.column + text)
    return "".join(f"{line}\n" for line in lines)


def support_for(shown: Collection[TestCode], tree: Tree, others: Iterable[str] = ()) -> list[TestCode]:
    """The helpers, fixtures and set-up methods that these tests use, from their own files and from `others`."""
    paths = dict.fromkeys([*(code.path for code in shown), *others])
    pool = [code for path in paths for code in code_in(path, tree[path]) if code not in shown]
    classes = {(code.path, code.name.rpartition(".")[0]) for code in shown}
    found = [c for c in pool if c.bare_name in ("setUp", "setup") and (c.path, c.name.rpartition(".")[0]) in classes]
    owners = {*classes, *((code.path, "") for code in shown)}
    found += [
        c for c in pool if _AUTOUSE.match(c.text) and not c.is_type and (c.path, c.name.rpartition(".")[0]) in owners
    ]
    for _ in range(2):
        names = {name for code in [*shown, *found] for name in NAME.findall(code.text)}
        for code in pool:
            owner = code.name.rpartition(".")[0]
            visible = not owner or (code.path, owner) in classes or owner in names or code.path.endswith(INLINE)
            a_test = re.match("Test" if code.path.endswith(".go") else "(?i)test", code.bare_name) and not code.is_type
            if code.bare_name in names and visible and not a_test and code not in found:
                found.append(code)
    wanted = sorted(found, key=lambda code: (code.path, code.span))
    return [code for code in wanted if not any(_holds(other, code) for other in wanted) and len(code.text) < 2500]


def _holds(outer: TestCode, inner: TestCode) -> bool:
    return outer.path == inner.path and outer.span[0] < inner.span[0] and inner.span[1] <= outer.span[1]


def whole(code: TestCode) -> str:
    return unindented(code, _surroundings(code) + code.text)


def with_one_row(code: TestCode, test: str) -> str:
    """A parametrized test without its other rows. A row that has no name of its own is spelled out in the id."""
    parts, kept = f"-{test.partition('[')[2].removesuffix(']')}-", []
    decorators = code.node.parent.named_children if code.node.parent else []
    for decorator in (node for node in decorators if node.type == "decorator"):
        rows = {
            name: node.parent.parent
            for node in walk(decorator)
            if node.type == "keyword_argument" and text_of(node.children[0]) == "id" and node.parent
            if (name := written_text(node.children[-1])) and f"-{name}-" in parts
        }
        if rows and (row := rows[max(rows, key=len)]) and (table := row.parent):
            whole_table = text_of(table)
            one = f"{whole_table[0]}{text_of(row)}, {GAP}{whole_table[-1]}"
            kept.append(text_of(decorator).replace(whole_table, one))
    margin = " " * code.node.start_point.column
    return unindented(code, _surroundings(code) + "\n".join(margin + text for text in [*kept, text_of(code.node)]))


def unindented(code: TestCode, text: str) -> str:
    """Not if that would change a string of several lines, which may be just what the test expects."""
    decorated = code.node.parent if code.node.parent and code.node.parent.type == "decorated_definition" else None
    nodes = walk(code.groups[0] if code.groups else decorated or code.node)
    strings = (text_of(node) for node in nodes if node.type in _MULTILINE)
    return text if any("\n" in string and string in text for string in strings) else dedent(text)


def real_test(code: TestCode, tree: Tree) -> TestCode:
    """A test of a few lines may only call a helper that has the inputs and the answers. Then that is the test."""
    if code.text.count("\n") >= _SHORT_TEST:
        return code
    called = set(re.findall(r"(\w+)\(", code.text.partition("\n")[2]))
    for helper in code_in(code.path, tree[code.path]):
        if helper != code and helper.bare_name in called and not helper.is_type and _CHECKS.search(helper.text):
            values = sum(node.type in STRINGS | _NUMBERS for node in walk(helper.node))
            if values >= _MANY_VALUES:
                return helper
    return code


def without_answers(code: TestCode, given: Collection[str]) -> str:
    """The test with its computed values blanked, and with some rows of its tables left out.

    Text that no solver could work out stays: a sentence, a layout, or anything that holds a literal of `given`.
    If nothing else is blanked, the last check is left out, unless it holds such text.
    """

    def needed(text: str) -> bool:
        return any(literal == text.strip("'\"") or (len(literal) > 1 and literal in text) for literal in given)

    def sentence(text: str) -> bool:
        return len(text.split()) > 2 or "\\n" in text

    lines, cuts, checks = code.text.split("\n"), list[tuple[int, int]](), list["Node"]()
    top = code.node.parent if code.node.parent and code.node.parent.type == "decorated_definition" else code.node
    for node in walk(top):
        if cuts and node.start_byte < cuts[-1][1]:
            continue
        line = lines[max(node.start_point.row + 1 - code.span[0], 0)]
        text = text_of(node)
        if is_check(node, code.path):
            checks.append(node)
        in_check = bool(checks) and node.end_byte <= checks[-1].end_byte
        if node.type in _NUMBERS and (in_check or line.lstrip().startswith("@")):
            if not (needed(text) or text in ("0", "1") or re.search("(?i)status|code", line)):
                cuts.append((node.start_byte, node.end_byte))
        elif node.type in STRINGS and in_check and _is_expected(node, checks[-1]):
            if not (needed(text) or sentence(text) or len(text) <= 2):
                cuts.append((node.start_byte, node.end_byte))
        elif node.parent and node in _left_out_rows(node.parent) and not needed(text):
            cuts.append((node.start_byte, node.end_byte))
    if not cuts and len(checks) > 2 and not needed(text_of(checks[-1])) and not sentence(_strings(checks[-1])):
        cuts.append((checks[-1].start_byte, checks[-1].end_byte))
    source = code.text.encode()
    for start, end in reversed(cuts):
        source = source[: start - code.start] + GAP.encode() + source[end - code.start :]
    return unindented(code, _surroundings(code) + source.decode())


def is_check(node: Node, path: str) -> bool:
    """A statement that asserts something."""
    if not (node.parent and _is_block(node.parent)) or _is_block(node):
        return False
    line = text_of(node).partition("\n")[0]
    return bool(_ASSERTS.search(line) or (path.endswith(".go") and re.match("if .*[!=]=", line)))


def _is_block(node: Node) -> bool:
    return node.type in ("block", "statement_block", "statement_list", "body_statement")


def _strings(node: Node) -> str:
    return max((text_of(inner) for inner in walk(node) if inner.type in STRINGS), key=len, default="")


def _is_expected(literal: Node, check: Node) -> bool:
    """It is compared with something, or handed straight to the check, and is no input of the code under test."""
    parent = literal.parent
    if parent is None or parent.type in ("comparison_operator", "binary_expression", "binary"):
        return True
    callee = parent.parent and text_of(parent.parent)[: parent.start_byte - parent.parent.start_byte]
    return bool(callee and re.search(r"(?i)(equal|eq|tobe)\w*!?\s*$", callee))


def _left_out_rows(table: Node) -> list[Node]:
    """Every third row, from the second, of a table that has one on each line."""
    rows = [row for row in table.named_children if "comment" not in row.type] if table.type in _TABLES else []
    tabular = len(rows) > 2 and len({row.start_point.row for row in rows}) == len(rows)
    owner = next((node for node in _ancestors(table) if node.type == "decorator" or _is_block(node)), None)
    is_cases = table.type == "literal_value" or (owner is not None and owner.type == "decorator")
    nested = any(node.type in _TABLES for node in _ancestors(table))
    return rows[1::3] if tabular and is_cases and not nested else []


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)
