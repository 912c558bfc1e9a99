"""`stagebench generate`, on small repositories made here."""

import json
import re
from textwrap import indent

import pytest

from stagebench.deliveries.formats import file_blocks
from tests.support.repositories import Repo
from tests.support.sourced import SourcedSuite

pytestmark = pytest.mark.provisioned

SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": '''from shop.rules import discount


def total(prices, member):
    """The sum to pay, in cents. Shipping is 500 on less than 3,000."""
    amount = sum(prices)
    amount -= discount(amount, member)
    if amount < 3000:
        amount += 500
    return amount


def untested(text):
    words = text.split()
    words.reverse()
    return " ".join(words)


def weakly_tested(numbers):
    numbers = sorted(numbers)
    numbers.append(len(numbers) + 1)
    return numbers[1:]
''',
    "shop/rules.py": '''def discount(amount, member):
    """Members get a tenth off, from 1,000."""
    if not member:
        return 0
    if amount >= 1000:
        return amount // 10
    return 0
''',
    "shop/schema_pb2.py": "def size(x):\n    y = x + 1\n    y += 2\n    return y\n",
    "tests/test_shop.py": "from shop.prices import *\n"
    + "".join(
        f"\n\ndef test_{number}():\n    assert total({prices}, {member}) == {expected}\n"
        for number, (prices, member, expected) in enumerate(
            [
                ([100], False, 600),
                ([200, 50], True, 750),
                ([1000], True, 1400),
                ([600, 400], True, 1400),
                ([3000], False, 3000),
                ([1000, 2000], False, 3000),
                ([5000], True, 4500),
                ([2000, 6000], True, 7200),
                ([2999], False, 3499),
            ]
        )
    )
    + "".join(f"\n\ndef test_weak_{number}():\n    weakly_tested([{number}])\n" for number in range(2)),
}
SHOP["docs/copy.txt"] = SHOP["shop/rules.py"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    (repo := Repo(folder / "shop")).commit("Start", SHOP)
    done = (suite := SourcedSuite(folder)).fill("generate", repo)
    assert done.status == 0, done.output
    return suite, repo, done


def test_cases_of_every_kind_are_proved_and_the_rest_is_counted(made, server):
    suite, _, done = made
    cases = suite.listed()
    assert {f"{c['family']}/{c['series']}" for c in cases} == {
        "restore/one",
        "restore/several",
        "repair/one",
        "repair/interacting",
    }
    for reason in ("fewer than two tests reach", "its tests are too weak", "in a generated file"):
        assert reason in done.stdout
    assert [path.name for path in (suite.root / "repos/_trees").iterdir() if path.is_dir()] == [
        cases[0]["id"][:5] + made[1].git("rev-parse", "HEAD")[:8]
    ]
    assert suite.stagebench("verify", "--sandbox=bwrap").status == 0

    restore = next(case["id"] for case in cases if case["title"] == "discount")
    prompt = suite.stagebench("prompt", restore).stdout
    assert "Members get a tenth off" in prompt
    assert "amount // 10" not in prompt
    assert "docs/copy.txt" in next(suite.root.rglob(f"*{restore[-6:]}.py")).read_text().partition("hide=")[2]
    assert suite.judge(restore, suite.stagebench("prompt", restore, "--reference").stdout)["verdict"] == "passed"

    shown = re.findall(
        r"assert total\((.*), (\w+)\) == (\d+)",
        suite.stagebench("prompt", case := next(c["id"] for c in cases if c["title"] == "total")).stdout,
    )
    table = {(tuple(json.loads(prices)), member == "True"): int(sum_) for prices, member, sum_ in shown}
    assert table
    hard_coded = f"FUNCTION: shop/prices.py::total\n```\ndef total(p, m):\n    return {table}.get((tuple(p), m))\n```\n"
    assert suite.judge(case, hard_coded)["cause"] == "tests_failed"

    repair = next(case for case in cases if case["family"] == "repair" and case["title"].startswith("discount ("))
    assert "discount" not in (suite.root / "repos" / repair["id"] / "task.md").read_text()
    assert repair["files"] == ["shop/prices.py", "shop/rules.py"]

    right = file_blocks({"shop/rules.py": SHOP["shop/rules.py"]})
    suite.models({"m": server.add("m", right)})
    suite.pytest("--case", restore, "--case", repair["id"])
    assert set(suite.verdicts().values()) == {"passed"}
    assert suite.stagebench("report", suite.run).status == 0
    report = (suite.run / "report.md").read_text()
    assert "By structural difficulty" in report
    assert "Cases that share a function count as one" in report


def test_a_killed_command_goes_on_to_the_same_cases_and_changes_none(made, tmp_path):
    whole, repo, _ = made
    suite = SourcedSuite(tmp_path)
    with suite.start_filling("generate", repo) as generating:
        next(line for line in generating.stdout if line.startswith("[1/"))
        generating.kill()
    assert suite.fill("generate", repo).status == 0
    files = suite.files()
    assert files == {path: data for path, data in whole.files().items() if path in files}
    assert len(suite.listed()) == len(whole.listed())
    (finished,) = (data.split() for path, data in files.items() if path.endswith(".finished"))
    assert finished == sorted(finished)
    assert "0 verified cases" in suite.fill("generate", repo).stdout
    assert suite.files() == files


def test_functions_that_were_not_needed_are_tried_at_the_next_start(made, tmp_path):
    whole, repo, _ = made
    suite = SourcedSuite(tmp_path)
    assert "2 verified cases" in suite.fill("generate", repo, "--max-cases=2").stdout
    assert "3 verified cases" in suite.fill("generate", repo, "--max-cases=3").stdout
    suite.fill("generate", repo)
    assert [case["id"] for case in suite.listed()] == [case["id"] for case in whole.listed()]


def test_a_repository_with_no_passing_test_is_refused(tmp_path):
    (repo := Repo(tmp_path / "shop")).commit("Start", {**SHOP, "tests/test_shop.py": "def test_it():\n    assert 0\n"})
    done = SourcedSuite(tmp_path).fill("generate", repo)
    assert done.status == 1
    assert "The tests do not run at HEAD: 0 passed, and 1 failed" in done.stdout


CHECKS = [(0, 5), (1, 5), (5, 5), (6, 7), (9, 10), (20, 21)]
PROJECTS = {
    "go": (
        {
            "go.mod": "module calc\n",
            "calc.go": "package calc\n\nfunc Next(n int) int {\n\tif n <= 5 {\n\t\treturn 5\n\t}\n\treturn n + 1\n}\n",
        },
        (
            "calc_test.go",
            'package calc\nimport "testing"\n',
            "func TestN{0}(t *testing.T) {{\n\tif Next({0}) != {1} {{\n\t\tt.Fail()\n\t}}\n}}\n",
        ),
    ),
    "rust": (
        {
            "Cargo.toml": '[package]\nname = "calc"\nedition = "2021"\n',
            "src/lib.rs": "pub fn next(n: i32) -> i32 {\n    if n <= 5 {\n        return 5;\n    }\n    n + 1\n}\n",
        },
        ("tests/next.rs", "", "#[test]\nfn n{0}() {{\n    assert_eq!(calc::next({0}), {1});\n}}\n"),
    ),
    "javascript": (
        {
            "package.json": '{"scripts": {"test": "node --test"}}',
            "calc.js": "exports.next = function (n) {\n  if (n <= 5) {\n    return 5;\n  }\n  return n + 1;\n};\n",
        },
        (
            "test/calc.test.js",
            "const test = require('node:test'), assert = require('assert'), calc = require('../calc');\n",
            "test('n{0}', () => {{\n  assert.equal(calc.next({0}), {1});\n}});\n",
        ),
    ),
    "ruby": (
        {"lib/calc.rb": "def following(n)\n  if n <= 5\n    return 5\n  end\n  n + 1\nend\n"},
        (
            "test/calc_test.rb",
            "require 'minitest/autorun'\nrequire 'calc'\n",
            "class T < Minitest::Test\n  def test_n{0}\n    assert_equal {1}, following({0})\n  end\nend\n",
        ),
    ),
}


@pytest.mark.parametrize("language", PROJECTS)
def test_each_language(tmp_path, language):
    files, (path, head, test) = PROJECTS[language]
    (repo := Repo(tmp_path / "calc")).commit("Start", {**files, path: head + "".join(test.format(*c) for c in CHECKS)})
    done = (suite := SourcedSuite(tmp_path)).fill("generate", repo, "--max-cases", "2")
    assert {case["family"] for case in suite.listed()} == {"restore", "repair"}, done.output
    assert "cannot tell which tests" not in done.stdout
    assert suite.stagebench("verify", "--sandbox=bwrap").status == 0


CLAMPED = {
    "python": (
        {"calc/__init__.py": "def following(n):\n    if n <= 5:\n        return 5\n    return n + 1\n"},
        ("tests/test_calc.py", "import calc\n", "def test_n{0}():\n    assert calc.following({0}) == {1}\n"),
    ),
    **PROJECTS,
}


@pytest.mark.parametrize("language", CLAMPED)
def test_hidden_tests_that_spell_the_shown_calls_in_another_way_do_not_count(tmp_path, language):
    """Each test has a title and values of its own, but the function only ever gets 9."""
    files, (path, head, test) = CLAMPED[language]
    tests = "".join(test.replace("({0})", f"({n} + {9 - n})").format(n, 10) for n in (1, 2, 3, 4))
    (repo := Repo(tmp_path / "calc")).commit("Start", {**files, path: head + tests})
    done = SourcedSuite(tmp_path).fill("generate", repo)
    assert "the hidden tests pass a mend for the reported test's calls alone" in done.stdout, done.output
    assert "repair/one" not in done.stdout


@pytest.mark.parametrize("unless_none", [" or []", ""], ids=["none passes", "none crashes"])
def test_no_restore_case_is_made_if_its_hidden_tests_pass_a_trivial_body(tmp_path, unless_none):
    source = """def doubled(numbers):
    found = []
    for number in numbers:
        found.append(2 * number)
    return found
"""
    tests = f"""from shop.lists import doubled


def test_exactly():
    assert doubled([1, 5]) == [2, 10]


def test_even():
    assert all(number % 2 == 0 for number in doubled([3, 7]){unless_none})


def test_positive():
    assert all(number > 0 for number in doubled([4, 9]){unless_none})
"""
    files = {name: text for name, text in SHOP.items() if not name.endswith(".py") or name.endswith("__init__.py")}
    (repo := Repo(tmp_path / "shop")).commit("Start", {**files, "shop/lists.py": source, "tests/test_shop.py": tests})
    done = SourcedSuite(tmp_path).fill("generate", repo)
    assert "the hidden ones pass a trivial body" in done.stdout, done.output
    assert "restore/one" not in done.stdout


def small_repo(folder, source, tests, others=None):
    files = {"shop/__init__.py": "", "shop/one.py": source, "tests/test_shop.py": tests, **(others or {})}
    (repo := Repo(folder / "shop")).commit("Start", files)
    return repo


def restore_cases(folder, name, source, checks):
    """The suite, the output and the restore cases of a project that has one module, and a test for each check."""
    tests = f"from shop.one import {name}\n"
    tests += "".join(f"\n\ndef test_{number}():\n    assert {check}\n" for number, check in enumerate(checks))
    repo = small_repo(folder, source, tests)
    done = (suite := SourcedSuite(folder)).fill("generate", repo)
    return suite, done, [case["id"] for case in suite.listed() if case["family"] == "restore"]


LINE = """class Line:
    def __init__(self, name, price, count):
        self.name = name.strip().title()
        self.total = price * count + 50
        self.count = count
"""


@pytest.mark.parametrize("checks_of_total", [1, 2])
def test_a_result_that_a_shown_test_checks_is_checked_by_a_hidden_one_too(tmp_path, checks_of_total):
    checks = [f"Line(' {name}', 1, 2).name == {name.title()!r}" for name in ("tea", "jam", "oil", "nut")]
    checks += [f"Line('a', 1, {count}).count == {count}" for count in (3, 4)]
    checks += [f"Line('a', {price}, 2).total == {2 * price + 50}" for price in (300, 700)[:checks_of_total]]
    suite, done, made = restore_cases(tmp_path, "Line", LINE, checks)
    if checks_of_total == 1:
        assert "only the shown ones check one of its results" in done.stdout, done.output
        assert not made
    else:
        (total,) = re.findall(r"\.total == (\d+)", suite.stagebench("prompt", made[0]).stdout)
        body = LINE.partition("\n")[2].replace("price * count + 50", total)
        reply = f"FUNCTION: shop/one.py::Line.__init__\n```\n{body}```\n"
        assert suite.judge(made[0], reply)["cause"] == "tests_failed"


STEPS = {"<": "(", ">": ")", "&": "and", "@": "at", "%": "pc"}
TIDY = "".join(f"    text = text.replace({old!r}, {new!r})\n" for old, new in STEPS.items())
TIDY = f"def tidy(text):\n{TIDY}    return text\n"


def test_each_step_that_a_test_asks_for_is_in_a_shown_test(tmp_path):
    """These tests are long and alike, so they would be the last to be shown."""
    checks = [f"tidy({'x' * 4000 + old!r}).endswith({new!r})" for old, new in STEPS.items()]
    checks += [f"tidy({f'{word}<'!r}) == {f'{word}('!r}" for word in ("tea", "jam", "oil")]
    suite, _, made = restore_cases(tmp_path, "tidy", TIDY, checks)
    prompt = suite.stagebench("prompt", made[0]).stdout
    assert [old for old in STEPS if f"{old}')" not in prompt] == []


def test_a_hidden_test_that_repeats_the_shown_values_does_not_count(tmp_path):
    checks = ["tidy('<>&@%') == '()andatpc'", "'()andatpc' == tidy('<>&@%')", "[tidy('<>&@%')] == ['()andatpc']"]
    _, done, made = restore_cases(tmp_path, "tidy", TIDY, checks)
    assert "restore: its tests are too weak" in done.stdout, done.output
    assert not made


def test_no_restore_case_is_made_if_a_table_of_the_shown_calls_passes(tmp_path):
    checks = [f"tidy({'<>&@%'[:n]!r} + {'<>&@%'[n:]!r}) == '()andatpc'" for n in (1, 2, 3)]
    _, done, made = restore_cases(tmp_path, "tidy", TIDY, checks)
    assert "the hidden ones pass a table of the shown ones' calls" in done.stdout, done.output
    assert not made


@pytest.mark.parametrize("mark", ["#", ">>>"])
def test_a_body_that_its_own_docs_give_is_no_case(tmp_path, mark):
    body = 'text = text.strip().title()\nreturn text.replace(" ", "-") + "!"\n'
    source = f'def tidy(text):\n    """As:\n{indent(body, f"    {mark} ")}    """\n{indent(body, "    ")}'
    checks = [f"tidy(' {word} x') == '{word.title()}-X!'" for word in ("tea", "jam", "oil")]
    _, done, made = restore_cases(tmp_path, "tidy", source, checks)
    assert "restore: its answer stands elsewhere in the source too" in done.stdout, done.output
    assert not made


def test_a_caller_is_shown_though_many_functions_have_the_name_that_it_calls(tmp_path):
    plain = "".join(f"class Kind{n}:\n    def tidy(self):\n        return {n}\n\n\n" for n in range(6))
    caller = "def label(text):\n    text = one.tidy(text)\n    text = text.upper()\n    return f'[{text}]'\n"
    tests = "from shop.labels import label\n"
    for number, (old, new) in enumerate([*STEPS.items()] * 2):
        tests += f"\n\ndef test_{number}():\n    assert label('{number}{old}') == '[{number}{new.upper()}]'\n"
    files = {"shop/kinds.py": plain, "shop/labels.py": f"from shop import one\n\n\n{caller}"}
    repo = small_repo(tmp_path, TIDY, tests, files)
    (suite := SourcedSuite(tmp_path)).fill("generate", repo)
    prompts = [suite.stagebench("prompt", case["id"]).stdout for case in suite.listed() if "restore-one" in case["id"]]
    (alone,) = [prompt for prompt in prompts if "Write the body of `tidy`" in prompt]
    assert caller in alone


def test_a_shown_test_comes_with_its_variables_and_a_hidden_ones_stay_hidden(tmp_path):
    tests = "from shop.one import tidy\n" + "".join(f"WORD_{n} = 'word{n}<>&@%'\n" for n in range(3))
    tests += "".join(f"\n\ndef test_{n}():\n    assert tidy(WORD_{n}) == 'word{n}()andatpc'\n" for n in range(3))
    repo = small_repo(tmp_path, TIDY, tests)
    (suite := SourcedSuite(tmp_path)).fill("generate", repo, "--max-cases", "2")
    prompts = [suite.stagebench("prompt", case["id"]).stdout for case in suite.listed()]
    assert len(prompts) == 2
    for prompt in prompts:
        assert 0 < len(shown := re.findall(r"def test_(\d)", prompt)) < 3
        assert re.findall(r"WORD_(\d) = ", prompt) == shown


@pytest.mark.parametrize("second", ["orders", "returns"])
def test_a_hidden_test_that_reads_the_reported_tests_file_does_not_count(tmp_path, second):
    tests = "from pathlib import Path\n\nfrom shop.one import tidy\n"
    tests += "\n\ndef test_all():\n    assert tidy(Path('tests/orders.txt').read_text()) == '()andatpc'\n"
    tests += f"\n\ndef test_words():\n    text = Path('tests/{second}.txt').read_text()\n"
    tests += "    assert tidy(text).title().startswith('()Andatpc')\n"
    data = {"tests/orders.txt": "<>&@%", "tests/returns.txt": "<>&@% x"}
    repo = small_repo(tmp_path, TIDY, tests, data)
    done = SourcedSuite(tmp_path).fill("generate", repo)
    assert ("repair/one" in done.stdout) == (second == "returns"), done.output


@pytest.mark.parametrize(("second", "families"), [("rounds 5", set()), ("rounds 7", {"restore", "repair"})])
def test_a_hidden_namesake_of_a_shown_test_does_not_count(tmp_path, second, families):
    files, (path, head, _) = PROJECTS["javascript"]
    source = "exports.next = function (n) {\n  let more = Number(n);\n  more += 10;\n  return more;\n};\n"
    tests = "test('rounds 5', () => {\n  assert.equal(calc.next(5), 15);\n});\n"
    tests += f"test('{second}', () => {{\n  assert.equal(calc.next('07'), 17);\n}});\n"
    (repo := Repo(tmp_path / "calc")).commit("Start", {**files, "calc.js": source, path: head + tests})
    done = SourcedSuite(tmp_path).fill("generate", repo)
    assert set(re.findall(r"(restore|repair)/one", done.stdout)) == families, done.output


def test_gos_compiler_does_not_stand_in_for_a_hidden_test(tmp_path):
    files, (path, head, test) = PROJECTS["go"]
    source = "package calc\n\nfunc Next(n int) int {\n\tif n > 100 {\n\t\tless := n - 7\n\t\treturn less\n\t}\n"
    source += "\tmore := n + 3\n\treturn more\n}\n"
    tests = head + "".join(test.format(*check) for check in [(200, 193), (5, 8), (6, 9), (100, 103), (20, 23)])
    (repo := Repo(tmp_path / "calc")).commit("Start", {**files, "calc.go": source, path: tests})
    done = SourcedSuite(tmp_path).fill("generate", repo, "--max-cases", "2")
    assert "only the shown ones check one of its results" in done.stdout, done.output


@pytest.mark.parametrize(("second", "made"), [("'<a>'", False), ("'<b>'", True)])
def test_a_hidden_test_must_fail_on_other_values_and_not_merely_hold_some(tmp_path, second, made):
    tests = "from shop.one import tidy\n"
    for number, (harmless, telling) in enumerate([("'tea'", "'<a>'"), ("'jam'", second)]):
        tests += f"\n\ndef test_{number}():\n    assert tidy({harmless}) == {harmless}\n"
        tests += f"    assert tidy({telling}) == {telling.replace('<', '(').replace('>', ')')}\n"
    done = SourcedSuite(tmp_path).fill("generate", small_repo(tmp_path, TIDY, tests))
    assert ("repair/one" in done.stdout) == made, done.output
