"""Faults are put in without a trace, and bodies are taken out whole."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.languages.bodies import (
    blanked,
    code_span,
    removed,
    trivial,
    without_type_checks,
    without_unused_imports,
)
from stagebench.languages.mutations import KINDS, mutations
from stagebench.languages.syntax import definitions

CODE = b'''def window(items, start_at, end_at):
    """The docs stay."""
    if not items:
        return []

    found = list(items)
    # This says why, so the next line stays too.
    found.sort()
    found.reverse()
    if start_at < end_at and found:
        return cut(found, start_at, end_at + 1)
    return found
'''


def mutants(source, path="a.py"):
    return [(m.kind, m.applied(source)) for m in mutations(source, definitions(path, source)[0])]


def test_each_kind_of_fault_is_found():
    assert {kind for kind, _ in mutants(CODE)} == set(KINDS)


def test_a_fault_leaves_no_trace_in_layout_or_comments():
    for _, mutant in mutants(CODE):
        ast.parse(mutant)
        assert mutant != CODE
        assert b"stays too.\n    found.sort()\n" in mutant
        assert b'"""\n\n' not in mutant
        assert b" \n" not in mutant


STATEMENTS = [
    "x = a + 1",
    "a -= b",
    "if a < b:\n        return a",
    "print(a)",
    "f(a, b)",
    "a.x = b",
    "# note",
    "",
    "b = not a",
]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(STATEMENTS), max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_every_mutant_and_stub_is_python_with_the_same_line_ends(statements, end):
    lines = "".join(f"    {line}".rstrip() + "\n" for line in [*statements, "return b"])
    source = f"def f(a, b):\n{lines}".replace("\n", end).encode()
    function = definitions("a.py", source)[0]
    span = code_span("a.py", source, function)
    bodies = [removed("a.py", span), *trivial("a.py", source, function, span), *blanked("a.py", function, span)]
    for mutation in [*mutations(source, function), *bodies]:
        ast.parse(changed := mutation.applied(source))
        assert changed.count(b"\n") == changed.count(end.encode())


@pytest.mark.parametrize(
    ("path", "source", "left"),
    [
        (
            "a.py",
            'def f():\n    """Docs."""\n    # how\n    return 1\n',
            'def f():\n    """Docs."""\n    raise NotImplementedError\n',
        ),
        ("a.py", "def f():\n    # how\n    return 1\n", "def f():\n    raise NotImplementedError\n"),
        ("a.rb", "def f\n  # how\n  1\n  # why\nend\n", "def f\n  raise NotImplementedError\nend\n"),
        ("a.rs", "fn f() -> u8 {\n    // how\n    1\n}\n", "fn f() -> u8 {\n    todo!()\n}\n"),
        (
            "a.ts",
            "const f = (): number => {\n  return 1;\n};\n",
            'const f = (): number => {\n  throw new Error("not implemented");\n};\n',
        ),
    ],
)
def test_a_body_goes_with_its_comments(path, source, left):
    source = source.encode()
    assert removed(path, code_span(path, source, definitions(path, source)[0])).applied(source).decode() == left


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"#!/usr/bin/env node\r\n"])
def test_type_checks_are_turned_off_after_whatever_must_come_first(start):
    assert without_type_checks("a.ts", start + b"f();\n") == start + b"// @ts-nocheck\nf();\n"
    assert without_type_checks("a.js", start + b"f();\n") == start + b"f();\n"


def test_go_loses_the_imports_that_only_the_body_used():
    source = b'package a\n\nimport (\n\t"fmt"\n\t"strings"\n)\n\nfunc f() { fmt.Println() }\n'
    assert without_unused_imports("a.go", source) == source.replace(b'\t"strings"\n', b"")


@pytest.mark.parametrize("constant", ["argparse.SUPPRESS", "LIMIT", '"yes"', "'no'"])
def test_the_constant_behind_a_guard_is_a_trivial_body(constant):
    source = f"def f(a):\n    if a.bad:\n        raise ValueError\n    return {constant}\n".encode()
    function = definitions("a.py", source)[0]
    bodies = trivial("a.py", source, function, code_span("a.py", source, function))
    assert f"return {constant}".encode() in [body.text for body in bodies]


@pytest.mark.parametrize(
    ("path", "source", "changed"),
    [
        ("a.py", "def f(s, a):\n    s.x = g(a)\n    s.y = 1\n    b = a\n    return b\n", ["s.x = None", "return None"]),
        ("a.py", "def f(a):\n    return a.key or a.name\n", ["return a.name"]),
        ("a.py", "def f(a):\n    if a:\n        return 'yes'\n    return\n", []),
        ("a.js", "function f(a) {\n  this.x = a;\n  return a + 1;\n}\n", ["this.x = undefined;", "return ;"]),
        ("a.rb", "def f(a)\n  return a if a\n  @x = g(a)\nend\n", ["return nil if a", "@x = nil"]),
        (
            "a.go",
            "package a\nfunc f(a T) (int, error) {\n\ta.x = 1\n\treturn a.x, nil\n}\n",
            ["if false { return a.x, nil }; return *new(int), *new(error)"],
        ),
        (
            "a.rs",
            "fn f(a: T) -> u8 {\n    a.x = a.y;\n    return a.x;\n}\n",
            ["a.x = Default::default();", "return Default::default();"],
        ),
    ],
)
def test_each_computed_result_is_left_blank_in_turn(path, source, changed):
    function = definitions(path, source.encode())[0]
    bodies = blanked(path, function, code_span(path, source.encode(), function))
    lines = [line for body in bodies for line in body.applied(source.encode()).decode().splitlines()]
    assert [line.strip() for line in lines if line not in source.splitlines()] == changed
