"""What restore and repair cases have in common: their tree, their tests' code, and a prompt that holds no answer."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename, dirname, splitext

from stagebench.cases.material import Tree, matching
from stagebench.cases.prompt import case_prompt
from stagebench.generating.hard_coding import CLOCK_YEAR
from stagebench.generating.proofs import Edits, Prover, edited
from stagebench.generating.targets import Target, selection
from stagebench.judging.runners.protocol import ANYWHERE, Findings
from stagebench.languages import language_of
from stagebench.languages.bodies import is_typescript
from stagebench.languages.inline_tests import INLINE
from stagebench.mining.change import Change, Span, hunks, is_source, is_test, test_patterns
from stagebench.mining.context import Context, parts_of
from stagebench.mining.evidence import LIMITS
from stagebench.mining.git import NoCase
from stagebench.mining.needs import Needs, find_needs
from stagebench.mining.prompt_budget import fitted
from stagebench.mining.source import Source
from stagebench.mining.test_code import NAME, TestCode, real_test, support_for, variables_in, whole
from stagebench.mining.test_ids import locate
from stagebench.mining.writer import NewCase, NewStage, slug
from stagebench.records.base import digest

# Built files hold the answer in a form that no search would find.
_BUILT = ["dist/*", "*/dist/*", "build/*", "*.min.js", "*.map", "*.pyc", "*.whl", "*.egg", "*.gem", "*.tar.gz", "*.zip"]
_VARIES = re.compile(
    r"0x[0-9a-f]{6,}|(?<=\.\.\.)x?[0-9a-f]{4,}(?=>)"  # an address, or what pytest leaves of one
    r"|(?:(?<=id=')|(?<=daemon )|(?<=started )|(?<=stopped ))\d{10,}"  # a mock's or a thread's id
    rf"|/tmp/[\w./-]+|\b\d{{4}}-\d\d-\d\d[T ][\d:.]+|(?<=datetime\(){CLOCK_YEAR}(?:, \d+){{6}}"
)
_VALUE = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'|\b\d[\d.]*")
_COMMENT_MARK = re.compile(rb"(?m)^[ \t]*+(?://[/!]?+|#++|\*|>>>|\.\.\.)(?=\s)")
_LONGEST_WHOLE = 24_000
_SUPPORT_CHARACTERS = 4000
_SHORTEST_ANSWER = 30
_SHORTEST_STEM = 3


def squeezed(content: bytes) -> bytes:
    """Without spaces, or the marks that would keep a copy in a comment or an example from being found."""
    return b"".join(_COMMENT_MARK.sub(b"", content).split())


def values_in(code: str) -> set[str]:
    """Its literal texts and numbers."""
    return set(_VALUE.findall(code))


def steady(message: str) -> str:
    """Without what would differ if the same case were made again."""
    return _VARIES.sub("…", message)


@dataclass
class CaseMaker:
    source: Source
    head: Findings
    tree_name: str
    seed: int

    def __post_init__(self) -> None:
        # Such a test, as one that starts another program, may reach any function. It judges every case, and is left
        # out of the proofs, where it could only stop more.
        head = self.head
        self._anywhere = frozenset(test for test in head.having("passed") if ANYWHERE in head.reached.get(test, ()))
        self._ignored = dict.fromkeys(head.having("failed"), "fails at HEAD")
        if self._anywhere:
            run = self.source.tester(self.source.environments.head).run(self.tree, selection(self._anywhere, head))
            for test in sorted(set(run.findings.having("failed")) - self._ignored.keys()):
                self._ignored[test] = "fails when it is run apart from the others"
                self.source.say(f"  ignored {test}: {self._ignored[test]}")

    @cached_property
    def tree(self) -> Tree:
        """Every Rust file gets a companion, which keeps tests that a model writes into it from ever being run."""
        head, inline = self.source.head, self.source.command.function == "cargo_all"
        empty = {f"{path}{INLINE}": b"" for path in head if inline and path.endswith(".rs") and is_source(path)}
        return dict(sorted({**empty, **head}.items()))

    @cached_property
    def _squeezed(self) -> dict[str, bytes]:
        return {path: squeezed(content) for path, content in self.tree.items()}

    @cached_property
    def _test_files(self) -> list[str]:
        return [path for path in self.tree if is_test(path) and language_of(path.removesuffix(INLINE))]

    @cached_property
    def _located(self) -> dict[str, TestCode | None]:
        return {}

    def code_of(self, tests: Iterable[str]) -> dict[str, TestCode]:
        """Of those that have code of their own in a test file."""
        for test in (listed := sorted(tests)):
            if test not in self._located:
                code = locate(test, self.head.files, self.tree, self._test_files)
                self._located[test] = code and real_test(code, self.tree)
        return {test: code for test in listed if (code := self._located[test]) and is_test(code.path)}

    @cached_property
    def _data_files(self) -> set[str]:
        stems = {basename(path).partition(".")[0] for path in self.tree if is_test(path) and not language_of(path)}
        return {stem for stem in stems if len(stem) >= _SHORTEST_STEM}

    def data_of(self, test: str, code: TestCode) -> set[str]:
        """The tests' files of data that it names, in its code or as its parameter."""
        title = test.rpartition(" > ")[2] if code.is_call else test.partition("[")[2]
        return set(re.findall(r"[\w-]+", " ".join([title, *values_in(code.text)]))) & self._data_files

    def extracts(self, shown: Mapping[TestCode, str], failing: Collection[TestCode]) -> dict[str, str]:
        """These tests with the helpers and variables that they use, by file.

        No other failing test is shown as a helper, and no variable that one of those uses.
        """
        folders = {dirname(code.path) for code in shown}
        helpers = [
            p
            for p in self._test_files
            if p not in self.head.files.values() and any(f.startswith(dirname(p)) for f in folders)
        ]
        pieces, room = dict(shown), _SUPPORT_CHARACTERS
        support = support_for(shown, self.tree, helpers[:20])
        secret = {name for code in failing if code not in shown for name in NAME.findall(code.text)}
        named = set(NAME.findall("\n".join([*shown.values(), *(code.text for code in support)]))) - secret
        paths = dict.fromkeys(code.path for code in shown)
        variables = [code for path in paths for code in variables_in(path, self.tree[path]) if code.name in named]
        for code in [*sorted(support, key=lambda code: len(code.text)), *sorted(variables, key=lambda c: len(c.text))]:
            if code not in failing and (room := room - len(code.text)) >= 0:
                pieces[code] = whole(code)
        files: dict[str, list[str]] = {}
        for code in sorted(pieces, key=lambda code: (code.path, code.span)):
            files.setdefault(code.path.removesuffix(INLINE), []).append(pieces[code])
        return {path: "\n\n".join(texts) for path, texts in files.items()}

    def needs(self, edits: Edits, failing: Collection[TestCode]) -> Needs:
        changed = edited(self.tree, edits)
        tests = {code.path: self.tree[code.path] for code in failing}
        change = Change({**self.tree, **changed}, tests, {path: self.tree[path] for path in changed}, [])
        return find_needs(change, "\n".join(code.text for code in [*failing, *support_for(failing, self.tree)]))

    def case(
        self,
        table: str,
        task: str,
        edits: Edits,
        prover: Prover,
        failing: Collection[str],
        *,
        also_shown: Sequence[Target] = (),
        callers: Sequence[Target] = (),
        effort: int,
    ) -> NewCase:
        """`table` is family/series. `effort` sums up its structure: lines and branches to write, or code to search."""
        (family, series), targets, changed = table.split("/"), [target for target, _ in edits], edited(self.tree, edits)
        hidden = {code.path for code in self.code_of(failing).values()} | self._copies(targets, changed)
        hide = [*sorted(hidden), *(pattern for pattern in _BUILT if matching([pattern], self.tree))]
        hidden |= set(matching(hide, self.tree))
        start = {path: changed.get(path, data) for path, data in self.tree.items() if path not in hidden}
        requested = sorted({target.path for target in [*targets, *also_shown]})
        keys, environment = sorted(target.key for target in targets), self.source.environments.head
        first, changes = targets[0], {path: _line_changes(self.tree[path], data) for path, data in changed.items()}
        place = slug(f"{splitext(basename(first.path))[0]}-{first.definition.name}")[:36].rstrip("-")
        only = selection(prover.tests | self._anywhere, self.head)
        judged = {None, *(self.head.files.get(test) for test in prover.tests | self._anywhere)}
        # Go's imports must come back too, and TypeScript may refuse a helper that the new body leaves unused.
        only_bodies = family == "restore" and not any(path.endswith(".go") or is_typescript(path) for path in changed)
        marker = {
            "series": series,
            "language": (language_of(first.path) or first).name,  # type: ignore[union-attr]
            "title": f"{', '.join(target.definition.name for target in targets)}"
            + f" ({', '.join(mutation.kind for _, mutation in edits)})" * (family == "repair"),
            "format": "functions" if only_bodies else "edits",
            "tree": self.tree_name,
            "changes": changes,
            "hide": hide,
            "functions": keys,
            "difficulty": "easy" if effort < 10 else "medium" if effort < 25 else "hard",
            "omit": ["*"],
            "protect": self._protected,
            "environment": environment.name,
            "limits": LIMITS.model_dump(exclude_defaults=True),
            "private": True,
        }
        case = NewCase(
            f"{self.source.name}-{family}-{place}-{digest(self.tree_name, changes)[:6]}",
            family,
            f"Generated from {self.tree_name}, with the seed {self.seed}.",
            self.source.hide_secrets(task),
            start,
            {path: self.tree[path] for path in hidden},
            {path: self.tree[path] for path in requested},
            self.source.command,
            marker,
            {test: why for test, why in self._ignored.items() if not only or self.head.files.get(test) in judged},
            [NewStage("hidden_tests", {"about": sorted(failing)[:5], "only": only, "within": keys})],
            self.source.tester(environment).before,
        )
        return self._with_prompt(case, [*targets, *also_shown], targets, callers)

    @cached_property
    def _protected(self) -> list[str]:
        return test_patterns(self.tree)

    def _with_prompt(
        self, case: NewCase, shown: Sequence[Target], changed: Sequence[Target], callers: Sequence[Target]
    ) -> NewCase:
        focus: dict[str, list[Span]] = {path: [] for path in case.reference}
        for target in shown:
            parts, name = parts_of(target.path, case.start[target.path]), target.definition.name
            focus[target.path] += [
                part.span
                for part in parts
                if part.name and f"{name}.".startswith(f"{part.name}.") and part.name == name
            ] or [(target.definition.first_line, target.definition.last_line)]
        uses = frozenset().union(*(target.uses for target in shown))
        context = Context(case.start, focus, case.task, (), uses, {(c.path, c.definition.name) for c in callers})
        environment = self.source.environments.head.environment
        case = fitted(case, context, environment, self.source.options.prompt_tokens, _LONGEST_WHOLE)
        prompt = squeezed(case_prompt(case.loaded(environment)).encode())
        if any(
            len(answer := self._answer(target)) >= _SHORTEST_ANSWER
            and answer in prompt
            and answer not in squeezed(case.start[target.path])
            for target in changed
        ):
            raise NoCase("its answer is in the code that is shown")
        return replace(case, start={}, hidden={}, reference=dict.fromkeys(case.reference, b""))

    def _answer(self, target: Target) -> bytes:
        return squeezed(self.tree[target.path][target.span[0] : target.span[1]])

    def _copies(self, targets: Sequence[Target], changed: Tree) -> set[str]:
        """Files that hold the answer and can be hidden. The project's own source cannot be."""
        files = {**self._squeezed, **{path: squeezed(content) for path, content in changed.items()}}
        answers = [answer for target in targets if len(answer := self._answer(target)) >= _SHORTEST_ANSWER]
        copies = {path for path, content in files.items() if any(answer in content for answer in answers)}
        entered = {path for reached in self.head.reached.values() for path in reached} if copies else set()
        if any(path in changed or (is_source(path) and path in entered) for path in copies):
            raise NoCase("its answer stands elsewhere in the source too")
        return copies


def _line_changes(old: bytes, new: bytes) -> list[tuple[int, int, str]]:
    before, after = (re.findall(r".*\n|.+", content.decode()) for content in (old, new))
    return [(*hunk.replaced, "".join(hunk.added)) for hunk in hunks(before, after)]
