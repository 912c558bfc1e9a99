"""A task says all that its tests need, and never the fix."""

import pytest

from stagebench.cases.material import encode_tree
from stagebench.judging.runners.protocol import Findings
from stagebench.mining.change import Change
from stagebench.mining.context import Context
from stagebench.mining.evidence import Evidence
from stagebench.mining.git import NoCase
from stagebench.mining.task import describe

START = "def load(path):\n    return open(path).read()\n"


def task_for(code, tests, message="Change it"):
    change = Change(*map(encode_tree, ({"app.py": START}, {"test_app.py": tests}, {"app.py": code})), [])
    names = [f"test_app.py::{line[4:].partition('(')[0]}" for line in tests.split("\n") if line.startswith("def test")]
    after = Findings(files=dict.fromkeys(names, "test_app.py"))
    return describe(change, message, Evidence(names, {}, [], Findings(), after, 1, 1), with_messages=False)


def test_an_exact_error_sentence_is_stated():
    code = START.replace(
        "    return", "    if not path:\n        raise ValueError(f'No file was named: {path!r}')\n    return"
    )
    tests = "def test_empty():\n    with raises(ValueError, match='No file was named'):\n        load('')\n"
    assert "`` No file was named ``" in task_for(code, tests).text


def test_a_new_flag_name_and_signature_are_stated_and_a_private_helper_is_not():
    code = (
        f"{START}def _tidy(text):\n    return text\ndef main(argv, *, strict=False):\n    return '--dry-run' in argv\n"
    )
    text = task_for(code, "def test_flag():\n    # argv has it\n    assert main(['--dry-run'], strict=True)\n").text
    assert "- in app.py: main, strict\n" in text
    assert "`def main(argv, *, strict=False):`" in text
    assert "`` --dry-run ``" in text
    assert "_tidy" not in text


def test_some_tests_are_shown_and_a_like_one_stays_hidden():
    tests = "".join(f"def test_{n}():\n    assert load('file') == {n}000\n" for n in (1, 2, 3))
    task = task_for(START.replace("read()", "readline()"), tests)
    assert sum(f"== {n}000" in task.text for n in (1, 2, 3)) == 2
    assert not task.all_shown


def test_a_lone_test_is_shown_without_its_answer():
    text = task_for(START.replace("read()", "tell()"), "def test_size():\n    assert load('file') == 4242\n").text
    assert "assert load('file') == …" in text


def test_a_message_that_quotes_the_fix_loses_that_line():
    message = "Use one line\n\nNow: return open(path).readline()"
    text = task_for(START.replace("read()", "readline()"), "def test_it():\n    assert load('f')\n", message).text
    assert "Now: [code left out]" in text


def test_a_change_that_needs_too_much_exact_text_is_rejected():
    sentences = [f"The message number {number} here" for number in range(40)]
    tests = "def test_all():\n" + "".join(f"    assert {sentence!r} in TEXTS\n" for sentence in sentences)
    with pytest.raises(NoCase, match="more exact text than a task can state"):
        task_for(f"{START}TEXTS = {sentences!r}\n", tests)


def test_a_prompt_gets_what_the_code_uses_and_its_callers_and_no_example():
    tree = {
        "shop/cart.py": "from shop.tax import rate\n\ndef total(cart):\n    return sum(cart) * rate()\n",
        "shop/tax.py": "def rate():\n    return 1.2\n",
        "shop/checkout.py": "def pay(cart):\n    return total(cart)\n",
        "shop/unrelated.py": "def colour():\n    return 'red'\n",
        "examples/demo.py": "def demo():\n    print(total([1]))\n",
    }
    shown = Context(encode_tree(tree), {"shop/cart.py": [(4, 4)]}, "", ()).choose(10_000, 10_000)
    assert shown.whole == ["shop/checkout.py", "shop/tax.py"]
