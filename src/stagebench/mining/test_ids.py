"""Finding a test's code from its id. A task that showed a namesake in its place would mislead the model."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from stagebench.cases.material import Tree
from stagebench.languages.inline_tests import INLINE
from stagebench.mining.test_code import NAME, TestCode, arguments_of, code_in, text_of, written_text

# What the language or the runner fills in.
_ESCAPE = r"\\(?:u\{\w*\}|u\w{4}|x\w\w|\d{1,3}|.)"
_BLANK = re.compile(rf"((?:[$#]\{{.*?\}}|\$\w[\w.]*|%[sdifjpo#%])+|(?:{_ESCAPE})+)", re.DOTALL)
# The runner puts the titles of these into an id. Other calls around a test, such as shared examples, may be left out.
_DESCRIBES = re.compile(r"(RSpec\.)?[xf]?(describe|context|suite|feature)\b")
_CONSTANTS = ("constant", "scope_resolution")
_REPEAT = re.compile(r" \((\d+)\)$")


def _has_levels(test: str) -> bool:
    """As in `file > group > title`. A parameter, which comes after `::`, may hold the same sign."""
    return " > " in test.partition("::")[0]


def _is_titled(test: str) -> bool:
    """It is made of titles, in which brackets, colons and slashes are plain text."""
    return _has_levels(test) or "#test_" in test.partition("[")[0]


def bare_id(test: str) -> str:
    """Without its parameter or subtest, which is often named after the expected value."""
    file, colons, name = test.partition("[")[0].rpartition("::")
    return file + colons + name.partition("/")[0] if colons and not _is_titled(test) else test


def locate(test: str, files: Mapping[str, str], tree: Tree, candidates: Iterable[str]) -> TestCode | None:
    """`files` has each test's file where the runner gave it. Otherwise the `candidates` are searched.

    None if no code fits, or if two titles with blanks fit equally well.
    """
    home, name = files.get(test, ""), bare_id(test)
    paths = [path for path in (f"{home}{INLINE}", home) if path in tree][:1] or candidates
    codes = (code for path in paths for code in code_in(path, tree[path]) if not code.is_type)
    fits = {code: fit for code in codes if (fit := _fit(code, name))}
    best = max(fits.values(), default=None)
    equals = [code for code, fit in fits.items() if fit == best]
    if len(equals) < 2 or not equals[0].is_call:
        return next(iter(equals), None)
    if any(_BLANK.search(title) for code in equals for title in [code.name, *(t for t, _ in _group_titles(code))]):
        return None
    number = int(repeat[1]) if (repeat := _REPEAT.search(name)) else 1  # the runner numbers namesakes in source order
    return equals[(number - 1) % len(equals)]


def _fit(code: TestCode, name: str) -> tuple[int, int] | None:
    """How much of the id its own title and its groups' titles account for. None if it cannot be this test."""
    before = "(.*) > " if _has_levels(name) else r"(.*[\s:#>_.]|)"
    title = code.name if code.is_call else code.bare_name
    groups = _literal(title) and _pattern(title, before, r"\.? ?( \(\d+\))?$").match(name)
    if not groups:
        return None
    matched, at = _literal(title), len(code.path) if name.startswith(code.path) else 0
    for group, required in _group_titles(code):
        if found := _pattern(group).search(groups[1], at):
            matched, at = matched + _literal(group), found.end()
        elif required:
            return None
    return matched, len(set(NAME.findall(name)) & set(NAME.findall(f"{code.name} {code.path}")))


@lru_cache(maxsize=20_000)
def _literal(title: str) -> int:
    return len(_BLANK.sub("", title).strip())


@lru_cache(maxsize=20_000)
def _pattern(title: str, before: str = "", after: str = "") -> re.Pattern[str]:
    """Rails writes the spaces of a title as underscores. Only the last blank backtracks, or many would take hours."""
    first, *rest = _BLANK.split(title.strip())
    pieces = [_spaced(first)]
    for blank, text in zip(rest[::2], rest[1::2], strict=True):
        most = 2 * len(re.findall(_ESCAPE, blank)) if blank.startswith("\\") else ""
        pieces.append(f".{{0,{most}}}?{_spaced(text)}")
    body = "".join(f"(?>{piece})" for piece in pieces[:-1]) + pieces[-1]
    return re.compile(rf"{before}\s*{body}\s*{after}", re.DOTALL)


def _spaced(text: str) -> str:
    return r"[\s_]".join(map(re.escape, re.split(r"\s", text)))


def _group_titles(code: TestCode) -> list[tuple[str, bool]]:
    """Each, outermost first, with whether an id must have it."""
    return [
        (title, bool(_DESCRIBES.match(text_of(group))) and argument.type not in _CONSTANTS)
        for group in code.groups
        for argument in arguments_of(group)[:2]
        if (title := text_of(argument).lstrip(":") if argument.type in _CONSTANTS else written_text(argument))
    ]
