"""The edits, the knowledge base, and writing over the user's files."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagebench.errors import UserError
from stagebench.solvers.harness import read_harness
from stagebench.tuning.edits import (
    Edit,
    HarnessChange,
    InvalidEdit,
    Locks,
    change_harness,
    edit_guidance,
    removed_rules,
)
from stagebench.tuning.knowledge import static_guidance
from stagebench.tuning.outputs import install

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def test_each_kind_of_edit():
    edits = [
        Edit(action="add", text="new\nline"),
        Edit(action="modify", target="one", text="first"),
        Edit(action="strengthen", target="two"),
        Edit(action="remove", target="three"),
    ]
    assert (
        edit_guidance("- one\n- two\n- three\n", edits, Locks().require_kept, print)
        == "- first\n- IMPORTANT: two\n- new line\n"
    )


LOCKED = "a\nNever deploy [locked]\nb\n"
pieces = st.sampled_from(["", "a", "b\n", "\n", "Never", "deploy [locked]", "[locked]\nb", "x" * 90, "a\nNever"])


@quick
@given(
    st.lists(
        st.builds(Edit, action=st.sampled_from(["add", "modify", "strengthen", "remove"]), target=pieces, text=pieces)
    )
)
def test_guidance_keeps_its_locked_lines_and_loses_no_other_unnamed(edits):
    edited = edit_guidance(LOCKED, edits, Locks().require_kept, lambda words: None)
    assert "Never deploy [locked]" in edited.split("\n")
    kept = {line.removeprefix("- ").removeprefix("IMPORTANT: ") for line in edited.split("\n")}
    assert removed_rules({"G": LOCKED}, {"G": edited}, with_paths=False) == [r for r in "ab" if r not in kept]


@quick
@given(st.sampled_from(["R.md", "./R.md", "../R.md", "/R.md", "R.md/x", ".git/hook", "skills/a.md"]), pieces, pieces)
def test_a_harness_keeps_its_locked_lines_and_its_folder(path, old, new):
    harness = {"R.md": LOCKED}
    with suppress(InvalidEdit):
        harness = change_harness(
            harness, HarnessChange(answers="cost", case="", reason="", path=path, old=old, new=new), Locks()
        )
    assert "Never deploy [locked]" in harness["R.md"].split("\n")
    assert set(harness) <= {"R.md", "skills/a.md"}


@pytest.mark.parametrize(
    ("ending", "definition", "use"),
    [
        ("py", "def total(): pass", "total()"),
        ("js", "export function total() {}", "total();"),
        ("rs", "pub fn total() {}", "fn main() { total(); }"),
        ("rb", "def total; end", "total()"),
        ("go", "package m\nfunc total() {}", "package m\nfunc main() { total() }"),
    ],
)
def test_structure_in_each_language(ending, definition, use):
    guidance = static_guidance({f"core.{ending}": definition, f"main.{ending}": use, f"tests/a.{ending}": use})
    assert f"`core.{ending}` is used by 2 other files; it defines total." in guidance
    assert f"Entry points: main.{ending}." in guidance
    assert "`tests` (1)" in guidance


def test_a_rule_that_is_weakened_is_named_and_one_that_is_stressed_is_not():
    before = {"R.md": "* Never touch billing/.\n---\n- Use  tabs.\n", "gone.md": "Ask first.\n"}
    after = {"R.md": "- IMPORTANT: Use tabs.\n* Never touch billing/. Unless you must.\n"}
    assert removed_rules(before, after, with_paths=True) == ["R.md: * Never touch billing/.", "gone.md: Ask first."]


def test_applying_keeps_the_mode_the_line_ends_and_a_link(tmp_path):
    (real := tmp_path / "CLAUDE.md").write_bytes(b"Old.\r\n")
    real.chmod(0o600)
    (link := tmp_path / "AGENTS.md").symlink_to(real)
    install({"AGENTS.md": "Old.\nNew.\n"}, {"AGENTS.md": "Old.\n"}, link, tmp_path / "replaced")
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (b"Old.\r\nNew.\r\n", 0o600, True)
    assert (tmp_path / "replaced").read_bytes() == b"Old.\r\n"


def test_applying_never_overwrites_what_the_user_wrote_meanwhile(tmp_path):
    (own := tmp_path / "AGENTS.md").write_text("Edited.\n")
    with pytest.raises(UserError, match="changed during the tuning"):
        install({"AGENTS.md": "New.\n"}, {"AGENTS.md": "Old.\n"}, own, tmp_path / "replaced")
    assert own.read_text() == "Edited.\n"


def test_applying_finishes_what_a_killed_start_began(tmp_path):
    old, new = {"A.md": "old\n", "B.md": "old\n", "C.md": "old\n"}, {"A.md": "new\n", "B.md": "#!/bin/sh\n"}
    (own := tmp_path / "harness").mkdir()
    (backup := tmp_path / "replaced").mkdir()
    for path, text in {**old, "A.md": "new\n", ".1f.part": "#!/b"}.items():
        (own / path).write_text(text)
    (backup / "A.md").write_text("old\n")
    install(new, old, own, backup)
    assert (read_harness(own), sorted(path.name for path in own.iterdir())) == (new, ["A.md", "B.md"])
    assert ((backup / "A.md").read_text(), (own / "B.md").stat().st_mode & 0o100) == ("old\n", 0o100)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_harness_is_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    text = "---\ndescription: Café prices\n---\nRound once.\n"
    (tmp_path / "SKILL.md").write_text(text, encoding=encoding, newline=line_end)
    assert read_harness(tmp_path) == {"SKILL.md": text}
