"""A trivial body of the right type gets past tests that None or nil would only crash."""

import pytest

from stagebench.languages.bodies import code_span, trivial
from stagebench.languages.empty_results import hides_result_type
from stagebench.languages.syntax import definitions


def go(result, *lines):
    return f"package a\n\nfunc f(a string) {result} {{\n" + "".join(f"\t{line}\n" for line in lines) + "}\n"


def trivial_bodies(path, source):
    function = next(found for found in definitions(path, source.encode()) if found.kind == "function")
    span = code_span(path, source.encode(), function)
    return [body.text.decode() for body in trivial(path, source.encode(), function, span)]


@pytest.mark.parametrize(
    ("path", "source", "body"),
    [
        ("a.py", "def f(a):\n    out = [b for b in a]\n    return out\n", "return []"),
        ("a.py", "def f(a) -> list[str] | None:\n    return g(a)\n", "return []"),
        ("a.py", "def f(a):\n    return ', '.join(a)\n", 'return ""'),
        ("a.py", "def f(a):\n    return a > 1\n", "return True"),
        ("a.py", "def f(a):\n    out = [a]\n    return out, len\n", "return ([],{},)"),
        ("a.py", "def f(a):\n    return g(a)\n", "return {}"),
        ("a.py", "def f(a):\n    yield a\n", "return; yield"),
        ("a.js", "function f(a) {\n  const out = { a };\n  return out;\n}\n", "return {}"),
        ("a.ts", "function f(a: number): string[] {\n  return g(a);\n}\n", "return []"),
        ("a.rb", "def f(a)\n  out = { a: a }\n  out\nend\n", "return {}"),
        ("a.rb", "def f?(a)\n  g(a)\nend\n", "return true"),
        ("a.rb", "def ==(a)\n  g(a)\nend\n", "return true"),
        ("a.rb", "def <=(a)\n  g(a)\nend\n", "return true"),
        ("a.rb", "module M\n  class A\n    def >(a)\n      g(a)\n    end\n  end\nend\n", "return true"),
        ("a.rb", "def <<(a)\n  g(a)\nend\n", "return []"),
        ("a.rs", "fn f(a: u8) -> Option<Vec<u8>> {\n    g(a)\n}\n", "Some(Default::default())"),
        ("a.go", go("(any, error)", "out := make([]int, 2)", "return out, nil"), "return make([]int, 0), *new(error)"),
        ("a.go", go("interface{}", "var out map[string]int", "return out"), "return map[string]int{}"),
        ("a.go", go("any", "return float32(g(a))"), "return *new(float32)"),
        ("a.go", go("Value", "return &box{a}"), "return &box{}"),
        ("a.go", go("*Box", "return g(a)"), "return new(Box)"),
        ("a.go", go("(low, high int)", "return g(a)"), "return *new(int), *new(int)"),
    ],
)
def test_an_empty_result_is_a_trivial_body(path, source, body):
    assert body in trivial_bodies(path, source)


@pytest.mark.parametrize(
    "source", ["def f():\n    def g():\n        return [1]\n    use(g)\n", "def f() -> Box:\n    return g()\n"]
)
def test_no_run_is_spent_on_a_result_that_cannot_be_empty(source):
    assert trivial_bodies("a.py", source) == ["return None"]


@pytest.mark.parametrize("name", ["initialize", "size=", "[]="])
def test_a_ruby_setter_has_no_result(name):
    assert "return []" not in trivial_bodies("a.rb", f"def {name}(a)\n  g(a)\nend\n")


@pytest.mark.parametrize(
    ("result", "value", "hides"), [("any", "g(a)", True), ("any", "[]int{1}", False), ("Box", "g(a)", False)]
)
def test_go_can_hide_the_type_of_a_result(result, value, hides):
    assert hides_result_type(definitions("a.go", go(result, f"return {value}").encode())[0]) is hides
