"""An id leads to the code of that very test, or to none."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.cases.material import encode_tree
from stagebench.mining.test_code import whole
from stagebench.mining.test_ids import bare_id, locate

SPEC = """describe Address, "when parsed from 'a'" do
  before { @uri = parse("a") }
  it "has a host" do
    expect(@uri.host).to eq("a")
  end
end
describe Address, "when parsed from 'b'" do
  subject { parse("b") }
  context "twice" do
    let(:again) { subject.dup }
    it "is other" do
      other
    end
    it "has a host" do
      expect(again.host).to eq("b")
    end
  end
end
"""
JEST = """describe('a', () => {
  it('has a host', () => {
    expect(parse('a').host).toBe('a');
  });
});
describe('b', () => {
  beforeEach(() => { again = parse('b'); });
  it('has a host', () => {
    expect(again.host).toBe('b');
  });
});
"""


@pytest.mark.parametrize(
    ("path", "text", "groups"),
    [("a_spec.rb", SPEC, "Address when parsed from 'b' > twice"), ("a.test.js", JEST, "b")],
    ids=["rspec", "jest"],
)
def test_a_test_in_a_group_is_told_from_its_namesakes_and_shown_with_its_set_up(path, text, groups):
    shown = whole(locate(f"{path} > {groups} > has a host", {}, encode_tree({path: text}), [path]))
    assert "again.host" in shown
    assert re.search(r"parse\(.b.\)", shown)
    assert not re.search(r"parse\(.a.\)|is other", shown)


def mark_of(path, text, test):
    code = locate(test, {test: path}, encode_tree({path: text}), [])
    return code and re.search(r"mark\((\d+)\)", code.text)[1]


NAMESAKES = r"""shared_examples "from short to long" do
  name = "x"
  it("turns '#{name}' over") { mark(1) }
  it("turns 'a' over") { mark(2) }
  it("turns 'a' over") { mark(3) }
  it("turns '\303\251.b' over") { mark(4) }
end
shared_examples "from long to short" do
  it("turns 'a' over") { mark(5) }
  it("turns " +
     "'b' over") { mark(6) }
  it("turns 'c' " \
     "over") { mark(7) }
end
describe Shop::Cart, "[]" do
  it("reads 'http://a/[b]'") { mark(8) }
  rows.each { |row| it("takes #{row}") { mark(9) } }
  others.each { |row| it("takes #{row}") { mark(10) } }
end
describe Shop::Till, "[]" do
  it("reads 'http://a/[b]'") { mark(11) }
end
"""
SHORT, LONG = "Shop > behaves like from short to long", "Shop > behaves like from long to short"


@pytest.mark.parametrize(
    ("titles", "mark"),
    [
        (f"{SHORT} > turns 'x' over", "1"),
        (f"{SHORT} > turns 'a long one.b' over", "1"),
        (f"{SHORT} > turns 'a' over", "2"),
        (f"{SHORT} > turns 'a' over (2)", "3"),
        (f"{SHORT} > turns 'é.b' over", "4"),
        (f"{LONG} > turns 'a' over", "5"),
        (f"{LONG} > turns 'b' over", "6"),
        (f"{LONG} > turns 'c' over", "7"),
        ("Shop::Cart [] > reads 'http://a/[b]'", "8"),
        ("Shop::Till [] > reads 'http://a/[b]'", "11"),
        ("Shop::Cart [] > takes tea", None),
        ("Shop::Cart size > reads 'http://a/[b]'", None),
        ("Shop::Cart [] > never reads 'http://a/[b]'", None),
    ],
)
def test_namesakes_are_told_apart_or_left_out(titles, mark):
    assert mark_of("a_spec.rb", NAMESAKES, f"a_spec.rb > {titles}") == mark


@pytest.mark.parametrize(
    ("path", "text", "test"),
    [
        ("a.test.js", "describe('on x', () => it(`on ${y}`, () => mark(1)));", "a.test.js > on x > on y"),
        ("a.test.js", "it('on ' + y + ' days', () => mark(1));", "a.test.js > on 3 days"),
        ("a.test.js", "it.each(rows)('$a and %i', () => mark(1));", "a.test.js > tea and 2"),
        ("a_test.rb", 'class A::BTest\n  test "gets /a b" do\n mark(1)\n end\nend', "A::BTest#test_gets_/a_b"),
        ("a_test.rb", 'describe "a" do\n  it "is b" do\n mark(1)\n end\nend', "a#test_0001_is b"),
        ("test_a.py", "def test_b():\n  mark(2)\ndef test_test_b():\n  mark(1)", "test_a.py::test_test_b[a > b]"),
    ],
)
def test_each_way_to_write_a_title_is_found(path, text, test):
    assert mark_of(path, text, test) == "1"


def test_a_title_of_many_blanks_is_no_trap():
    title = "#{a}x" * 40 + r"\101" * 100
    assert mark_of("a_spec.rb", f'it("{title} y") {{ mark(1) }}', f"a_spec.rb > {'x' * 300} z") is None


def test_a_test_is_shown_with_the_variables_of_its_group():
    test = f"a_spec.rb > {SHORT} > turns 'x' over"
    assert 'name = "x"' in whole(locate(test, {}, encode_tree({"a_spec.rb": NAMESAKES}), ["a_spec.rb"]))


@pytest.mark.parametrize(
    ("test", "bare"),
    [
        ("a.py::test_b[c > d::e]", "a.py::test_b"),
        ("shop::TestB/row_1", "shop::TestB"),
        ("a_spec.rb > A::B > reads a/b [c]", None),
        ("A::BTest#test_gets_/a", None),
    ],
)
def test_only_a_parameter_or_a_subtest_is_cut_from_an_id(test, bare):
    assert bare_id(test) == (bare or test)


TITLES = st.lists(st.sampled_from(["a", "to", "b", "[c]", "d/e", "F::G"]), min_size=1, max_size=3).map(" ".join)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TITLES, TITLES), min_size=1, max_size=6))
def test_every_test_of_any_file_leads_to_its_own_code(tests):
    lines = [f"describe('{group}', () => it('{title}', () => mark({n})));" for n, (group, title) in enumerate(tests)]
    for n, (group, title) in enumerate(tests):
        repeat = tests[: n + 1].count((group, title))
        test = f"a.test.js > {group} > {title}" + f" ({repeat})" * (repeat > 1)
        assert mark_of("a.test.js", "\n".join(lines), test) == str(n)
