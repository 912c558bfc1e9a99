"""EDIT and FILE blocks, their packaging, and the writer."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.cases.material import as_text
from stagebench.causes import Cause
from stagebench.deliveries.formats import FORMATS
from tests.deliveries.short import EDITS, block, edit, read, section

START = "def f(x):\n    y = x + 1\n    return y\n\n\ndef g(x):\n    max = 10\n    return x\n"
FIXED = START.replace("+ 1", "+ 2")
SECTION = section("    y = x + 1\n", "    y = x + 2\n")
FIX = block("EDIT: a.py", SECTION)
F = "def f(x):\n    y = x + 2\n    return y\n"
FUNCTION = block("FUNCTION: a.py::f", F)

RIGHT = {
    "edit": FIX,
    "function": FUNCTION,
    "file": block("FILE: a.py", FIXED),
    "prose and reasoning": f"<think>\n{edit('x', 'y')}</think>\nIn `a.py`:\n```python\nold()\n```\n{FIX}Done.",
    "three backticks and a language": f"EDIT: ./a.py\n\n```python\n{SECTION}```",
    "a Windows reply": FIX.replace("\n", "\r\n"),
    "part of a line": edit("x + 1\n", "x + 2\n"),
    "no indentation": edit("y = x + 1\n", "y = x + 2\n"),
    "indentation on one side": edit("y = x + 1\n", "    y = x + 2\n"),
    "said twice": FIX + FIX,
    "one edit on top of another": edit("x + 1\n", "x + 3\n") + edit("x + 3\n", "x + 2\n"),
    "an edit of a new function body": block("FUNCTION: a.py::f", F.replace("2", "3")) + edit("x + 3\n", "x + 2\n"),
    "shared context": FIX + edit("    y = x + 1\n    return y\n", "    y = x + 1\n    return y\n"),
}
RECOVERED = {
    "other white space": ("no_match", edit("  y=x+1\n  return y\n", "  y = x + 2\n  return y\n")),
    "tabs": ("no_match", edit("def f(x):\n\ty = x + 1\n", "def f(x):\n\ty = x + 2\n")),
    "bold": ("bad_marker", block("**EDIT: a.py**", SECTION)),
    "heading": ("bad_marker", block("### FUNCTION: `a.py::f`", F)),
    "bold file": ("bad_marker", block("**FILE: a.py**", FIXED)),
    "one colon": ("bad_marker", block("FUNCTION: a.py:f", F)),
    "no name": ("bad_marker", block("FUNCTION: a.py", F)),
    "no path": ("bad_marker", block("FUNCTION: f", F)),
    "only a path": ("bad_marker", block("a.py", SECTION)),
    "sections in a FILE": ("bad_marker", block("FILE: a.py", SECTION)),
    "a remark": ("bad_marker", block("FUNCTION: a.py::f\nLike this:", F)),
    "marker inside": ("bad_marker", f"```python\nFUNCTION: a.py::f\n{F}```\n"),
    "no fence": ("bad_marker", f"EDIT: a.py\n{SECTION}"),
    "a second block": ("bad_marker", edit("max\n", "max\n") + block("", SECTION)),
    "unclosed": ("unclosed_block", FIX.removesuffix("`\n")),
    "outer fence": ("no_files", f"`````markdown\n{FIX}`````\n"),
    "a bare function": ("no_files", f"Here:\n```python\n{F}```\n"),
    "inner fence": ("malformed_block", block("FUNCTION: a.py::f", f"```python\n{F}```\n")),
    "no REPLACE": ("malformed_block", FIX.replace(">>>>>>> REPLACE\n", "")),
    "short arrows": ("malformed_block", FIX.replace("<<<<<<<", "<<<<")),
    "a spare divider": ("malformed_block", FIX.replace(">>>>>>>", "=======\n>>>>>>>")),
    "another file": ("extra_file", FIX + edit("a\n", "b\n", "b.py")),
    "outside": ("unsafe_path", FIX + edit("a\n", "b\n", "../a.py")),
    "two files": ("duplicate_file", block("FILE: a.py", START) + block("FILE: a.py", FIXED)),
    "whole and edited": ("conflicting_blocks", block("FILE: a.py", START) + FIX),
    "two versions": ("conflicting_blocks", block("FUNCTION: a.py::f", F.replace("2", "3")) + FUNCTION),
}
LOST = {
    "prose": ("no_files", "It looks right to me."),
    "absent": ("no_match", edit("z = 3\n", "z = 4\n")),
    "inside a word": ("no_match", edit("x = 1\n", "x = 2\n")),
    "one of two absent": ("no_match", FIX + edit("z = 3\n", "z = 4\n")),
    "twice": ("ambiguous_match", edit("return\n", "yield\n")),
    "empty search": ("ambiguous_match", edit("", "import os\n")),
    "no such function": ("no_match", block("FUNCTION: a.py::h", "def h():\n    pass\n")),
    "no such class": ("no_match", block("FUNCTION: a.py::B.f", F)),
    "only a body": ("malformed_block", block("FUNCTION: a.py::f", "    return x + 2\n")),
    "a diff": ("malformed_block", block("EDIT: a.py", "-    y = x + 1\n+    y = x + 2\n")),
    "no divider": ("malformed_block", FIX.replace("=======\n", "")),
    "one line in two ways": ("conflicting_blocks", FIX + edit("x + 1\n", "x + 3\n")),
}


@pytest.mark.parametrize("name", RIGHT)
def test_right_replies(name):
    assert read(RIGHT[name], START) == ("ok", FIXED)


@pytest.mark.parametrize("name", RECOVERED)
def test_format_faults_whose_code_is_recovered(name):
    contract, reply = RECOVERED[name]
    assert read(reply, START) == (contract, FIXED)
    assert Cause(contract).blame == "format"


@pytest.mark.parametrize("name", LOST)
def test_format_faults_with_nothing_to_recover(name):
    contract, reply = LOST[name]
    assert read(reply, START) == (contract, None)
    assert Cause(contract).blame == "format"


def test_a_reply_that_was_cut_short_is_not_applied():
    assert EDITS.read(FIX, {"a.py": START}, "length").contract == "truncated"


def test_files_with_no_block_stay_as_they_were():
    quoting = f"{FIX}\nb.py\n```\nb = 1\n```\n"
    reading = EDITS.read(quoting, {"a.py": START, "b.py": "a = 1\r\nb = 1", "new.py": ""}, "stop")
    assert reading.contract == "ok"
    assert reading.recovered == {"a.py": FIXED, "b.py": "a = 1\r\nb = 1"}


def test_an_empty_search_writes_a_new_file():
    assert read(edit("", "x = 1\n"), "") == ("ok", "x = 1\n")


def test_whole_lines_outrank_parts_of_lines():
    assert read(edit("a = 1\n", "a = 2\n"), "b.a = 1\na = 1\n") == ("ok", "b.a = 1\na = 2\n")


def test_lines_that_were_not_shown_cannot_make_a_search_ambiguous():
    reply, start = edit("x\n", "y\n"), "x\na\nx\nb\nx\n"
    assert read(reply, start, shown=[(2, 4)]) == ("ok", "x\na\ny\nb\nx\n")
    assert read(reply, start, shown=[(1, 4)]) == ("ambiguous_match", None)


@pytest.mark.parametrize("new", ["if y:\n    return 0\nreturn y\n", "if y:\n        return 0\n    return y\n"])
def test_a_search_without_its_indentation_keeps_the_block_structure(new):
    expected = START.replace("    return y", "    if y:\n        return 0\n    return y")
    assert read(edit("return y\n", new), START) == ("ok", expected)


def test_a_recovered_replacement_is_indented_as_the_file_is():
    reply = edit("if a:\n  b()\n", "if a:\n  if c:\n    b()\n")
    assert read(reply, "def f():\n\tif a:\n\t\tb()\n") == ("no_match", "def f():\n\tif a:\n\t\tif c:\n\t\t\tb()\n")


@pytest.mark.parametrize("space", ["\u00a0", "\u2009", "\u200b", "\u202f", "\u3000"])
def test_a_search_that_differs_only_in_a_unicode_space_is_recovered(space):
    plain, odd = "x = 1  # à la\n", f"x = 1  # à{space}la\n"
    for searched, real in ((plain, odd), (odd, plain)):
        assert read(edit(searched, "x = 2\n"), f"{real}y = 1\n") == ("no_match", "x = 2\ny = 1\n")


def test_an_underline_is_not_the_divider():
    reply = edit("Changes\n=======\nold\n", "Changes\n=======\nnew\n", "a.rst")
    assert read(reply, "Changes\n=======\nold\n", "a.rst") == ("ok", "Changes\n=======\nnew\n")


@pytest.mark.parametrize("form", ["edit", "function", "file"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.removesuffix("\n"),
        lambda text: text.replace("):\n", "):\r\n"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n").replace("y\r\n", "y\n").removesuffix("\r\n"),
    ],
)
def test_every_other_byte_stays(form, saved):
    assert read(RIGHT[form], saved(START)) == ("ok", saved(FIXED))


def test_the_writer_picks_the_shortest_form():
    body = "".join(f"    step_{n}()\n" for n in range(30))
    start = f"def f():\n{body}\n\ndef g():\n{body.replace('step', 'go')}"
    rewritten = start.replace(body, "    pass\n")
    assert EDITS.write({"a.py": rewritten}, {"a.py": start}) == block("FUNCTION: a.py::f", "def f():\n    pass\n")
    assert EDITS.write({"a.py": "x\n"}, {"a.py": start}) == block("FILE: a.py", "x\n")
    tweaked = {"a.py": start.replace("go_7", "run")}
    assert EDITS.write(tweaked, {"a.py": start}) == edit("    go_7()\n", "    run()\n")
    assert FORMATS["functions"].write(tweaked, {"a.py": start}).startswith("FUNCTION: a.py::g\n")


LINES = ["def f():", "def g():", "class A:", "    def f(self):", "    x = 1", "        return é", "", "@cache", "# c"]
LINES += ["=======", "<<<<<<< SEARCH", ">>>>>>> REPLACE", "````", "EDIT: a.py", "</think>", "    pass  ", "x" * 90]
lines = st.lists(st.sampled_from(LINES), max_size=25)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(lines, st.data(), st.sampled_from(["a.py", "a.txt"]), st.sampled_from(["edits", "functions"]))
def test_what_is_written_reads_back(old, data, path, name):
    new = list(old)
    for _ in range(data.draw(st.integers(0, 3))):
        at = data.draw(st.integers(0, len(new)))
        new[at : at + data.draw(st.integers(0, 2))] = data.draw(lines)[:2]
    start = "".join(line + data.draw(st.sampled_from(["\n", "\r\n"])) for line in old)
    files = {path: "".join(f"{line}\n" for line in new)}
    reply = FORMATS[name].write(files, {path: start})
    contract, result = read(reply, start, path)
    assert contract == "ok"
    assert as_text(result.encode()) == files[path]
    assert new != old or result == start
    assert name == "functions" or len(reply) <= len(FORMATS["files"].write(files, {}))


PIECES = [
    *LINES,
    "FUNCTION: a.py::f",
    "FUNCTION: a.py::",
    "FILE: a.py",
    "**EDIT: a.py**",
    "```",
    "\ud800",
    FIX,
    FUNCTION,
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_reply_gets_a_verdict(pieces):
    contract, text = read("\n".join(pieces), START)
    assert text is not None if contract == "ok" else Cause(contract).blame == "format"


@pytest.mark.parametrize(
    "shape",
    [
        lambda n: f"EDIT: a.py\n````\n<<<<<<< SEARCH\n{n}\n",
        lambda n: edit("x + 1\n", f"x + {n}\n"),
        lambda n: edit("def f(x):\n", f"a{n} = 1\ndef f(x):\n"),
        lambda n: f"EDIT: a.py\n{n}\n",
        lambda n: block("FUNCTION: a.py::f", f"def f(): return {n}\n"),
    ],
)
def test_reading_time_is_linear(shape):
    def seconds(count):
        reply, started = "".join(map(shape, range(count))), time.process_time()
        read(reply, START)
        return time.process_time() - started

    # The least of three, since one can meet a full garbage collection of this process.
    assert min(seconds(3000) for _ in range(3)) < 30 * seconds(300) + 0.1
