"""A test that is shown says what the real one does."""

import re

import pytest

from stagebench.mining.test_code import code_in, real_test, support_for, variables_in, whole, with_one_row

PYTHON = "class TestHelp:\n    def test_layout(self):\n        assert text() == {}\n"
JAVASCRIPT = "describe('help', () => {{\n  test('layout', () => {{\n    assert.equal(text(), {});\n  }});\n}});\n"


@pytest.mark.parametrize(
    ("path", "source", "string"),
    [("test_a.py", PYTHON, '"""\n        Usage\n        """'), ("a.test.js", JAVASCRIPT, "`Usage\n  \n  more`")],
)
def test_a_string_of_several_lines_keeps_its_spaces(path, source, string):
    assert string in whole(code_in(path, source.format(string).encode())[-1])


def test_any_other_test_starts_at_the_margin():
    source = b"if FAST:\n    def test_layout():\n        assert text()\n"
    assert whole(code_in("test_a.py", source)[-1]).startswith("def test_layout")


@pytest.mark.parametrize(
    ("path", "opening", "other", "test", "end"),
    [
        ("test_a.py", "class TestA(Base):\n", "    ANSWERS = [1]\n", "    def test_a(self):\n        a()", ""),
        ("test_a.py", "class TestA(\n    Base,\n):\n", "", "    @slow\n    def test_a(self):\n        a()", ""),
        ("test_a.py", "class TestA:\n  class TestB:\n", "    # Why.\n\n", "    def test_a(self):\n      a()", ""),
        ("a_test.rb", "class ATest < Minitest::Test\n", "  def test_b; end\n", "  def test_a\n  end", "\nend"),
        ("a_test.rb", "class ATest < ActiveSupport::TestCase\n", "", '  test "a" do\n  end', "\nend"),
        ("a_test.rb", "", "", "class ATest < Minitest::Test; def test_a; end", "; end"),
    ],
)
def test_a_method_is_shown_under_its_class_and_without_the_rest_of_it(path, opening, other, test, end):
    assert whole(code_in(path, f"{opening}{other}{test}{end}\n".encode())[-1]) == opening + test


@pytest.mark.parametrize(("checks", "names"), [(8, ["check", "check"]), (1, ["test_one", "test_two"])])
def test_tests_that_leave_all_their_questions_to_one_helper_are_one_test(checks, names):
    helper = "def check(parser):\n" + "".join(f"    assert parser('{n}') == {n}\n" for n in range(checks))
    tree = {
        "test_a.py": f"{helper}\ndef test_one():\n    check(first)\n\ndef test_two():\n    check(second)\n".encode()
    }
    assert [real_test(code, tree).name for code in code_in("test_a.py", tree["test_a.py"])[1:]] == names


ROWS = """class TestClock:
    @pytest.mark.parametrize("sign", [1, -1])
    @pytest.mark.parametrize(
        ("text", "seconds"),
        [
            pytest.param("1h", 3600, id="hours"),
            pytest.param("1h1m", 3660, id="hours-minutes"),
            pytest.param("2m", 120, id="minutes"),
        ],
    )
    def test_read(self, sign, text, seconds):
        assert read(text, sign) == sign * seconds
"""


@pytest.mark.parametrize(
    ("row", "values"), [("hours--1", ["3600"]), ("hours-minutes-1", ["3660"]), ("minutes-1", ["120"]), ("other-1", [])]
)
def test_a_reported_row_is_shown_without_the_others(row, values):
    shown = with_one_row(code_in("test_a.py", ROWS.encode())[-1], f"test_a.py::TestClock::test_read[{row}]")
    assert re.findall(r"\d{3,}", shown) == values
    assert shown.startswith("class TestClock:\n")
    assert shown.endswith(ROWS[ROWS.index("    def test_read") :].rstrip())


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("test_a.py", "ROWS: list = [1]\ndef test_a():\n    inner = 2\n"),
        ("a.test.js", "const ROWS = [1];\nconst helper = () => 2;\nit('a', () => { const inner = 2; });\n"),
        ("a_test.go", "package a\nvar ROWS = []int{1}\nfunc TestA() { var inner = 2 }\n"),
        ("a_test.go", "package a\nconst ROWS = `1`\n"),
        ("tests/a.rs", "pub const ROWS: [u8; 1] = [1];\nfn a() { const INNER: u8 = 2; }\n"),
        ("a_spec.rb", "ROWS = [1]\nit('a') { inner = 2 }\n"),
    ],
)
def test_variables_at_the_top_of_a_file_are_found(path, source):
    (found,) = variables_in(path, source.encode())
    assert (found.name, found.text) == ("ROWS", next(line for line in source.split("\n") if "ROWS" in line))


def test_a_fixture_that_no_test_names_is_shown_if_it_runs_for_this_one():
    fixture = "{0}@pytest.fixture(autouse=True)\n{0}def {1}():\n{0}    pass\n"
    source = fixture.format("", "for_all") + "class TestA:\n" + fixture.format("  ", "for_a")
    source += "class TestB:\n" + fixture.format("  ", "for_b") + "  def test_b():\n      pass\n"
    tree = {"test_a.py": source.encode()}
    shown = support_for([code_in("test_a.py", tree["test_a.py"])[-1]], tree)
    assert [code.bare_name for code in shown] == ["for_all", "for_b"]


@pytest.mark.parametrize(
    ("path", "opening", "rest", "shown"),
    [
        ("a_spec.rb", 'describe A, "from " +\n    "b" do\n', '  it("c") { d }\nend\n', 2),
        ("a.test.js", "describe.each([\n  [1, 2],\n])('%i', () => {\n", "  it('c', d);\n});\n", 1),
    ],
)
def test_a_group_is_shown_with_its_whole_title_and_without_its_rows(path, opening, rest, shown):
    lines = whole(code_in(path, (opening + rest).encode())[-1]).split("\n")
    assert lines[:-1] == opening.split("\n")[:shown]
