"""Emptying the other tests of a JavaScript file."""

from hypothesis import given
from hypothesis import strategies as st

from stagebench.generating.isolation import isolating
from stagebench.languages.syntax import parse

SHAPES = [
    "it('n{0}', () => check({0}))\n",
    "it('n{0}', function (done) {{ check({0}) }}).timeout(50);\n",
    "test('n{0}', {{ timeout: 5 }}, async (t) => {{ await t.test('inner', () => check({0})) }});\n",
    "test('n{0}', check({0}), 500);\n",
]


@given(
    st.lists(st.tuples(st.sampled_from(SHAPES), st.booleans()), min_size=1, max_size=6), st.sampled_from(["", "\ufeff"])
)
def test_only_the_wanted_tests_keep_their_bodies(tests, mark):
    source = mark + "// é\n" + "".join(shape.format(n) for n, (shape, _) in enumerate(tests))
    wanted = {f"a.js > n{n}": "a.js" for n, (_, is_wanted) in enumerate(tests) if is_wanted or not n}
    left = isolating(wanted, wanted, {"a.js": source.encode()})["a.js"]
    assert not parse("a.js", left).root_node.has_error
    for n in range(len(tests)):
        assert f"'n{n}'".encode() in left
        assert (f"check({n})".encode() in left) == (f"a.js > n{n}" in wanted)


def test_a_namesake_keeps_its_number():
    tree = {"a.ts": b"it('n', () => check(1));\nit('n', () => check(2));\n"}
    left = isolating(["a.ts > n (2)"], {"a.ts > n (2)": "a.ts"}, tree)
    assert left == {"a.ts": b"// @ts-nocheck\nit('n', () => {});\nit('n', () => check(2));\n"}


def test_a_file_stays_whole_if_a_wanted_test_cannot_be_found_in_it():
    homes = {"a.js > n": "a.js", "a.js > made elsewhere": "a.js"}
    assert isolating(homes, homes, {"a.js": b"it('n', one);\nit('m', other);\n"}) == {}
