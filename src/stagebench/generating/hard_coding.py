"""The best hard-coded answer that some shown tests allow: right for the calls that they make, and wrong for all others.

It takes two runs. In the first, the function writes down a digest of its inputs at each call. In the second, it holds
those digests, and runs its real body only for them. Its inputs are the arguments that it uses, and the fields of them
and of its object that it names. What it reads from anywhere else is left out, which can only make hard-coding easier.

Each file of recorders/ defines `known` for one language. With no table, that writes the digest down and is true.
"""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from stagebench.cases.material import Tree
from stagebench.generating.targets import Target
from stagebench.judging.runners.protocol import PRIVATE, Findings, Runner
from stagebench.judging.stage import Shell
from stagebench.languages import language_of
from stagebench.languages.bodies import code_span, removed
from stagebench.languages.mutations import Mutation
from stagebench.languages.syntax import Definition, definitions, walk
from stagebench.mining.git import NoCase
from stagebench.mining.test_code import text_of

HARD_CODED = "hard-coded"
CALLS = f"{PRIVATE}/calls"
# No reply could list more, so the recorders stop there.
MOST_CALLS = 10_000
_YEAR = datetime.now(UTC).year
CLOCK_YEAR = f"(?:{_YEAR}|{_YEAR + 1})"
# An address, a mock's id, a temporary file, or a time that may come from the clock.
_VARIES = rf"0x[0-9a-f]{{6,}}|id='\d+'|/tmp/[\w./-]+|\b{CLOCK_YEAR}[-,][\d ,:.T-]+"
_NAMING = re.compile("identifier|instance_variable|^(self|this|super)$")
_PARAMETERS = {"identifier", "shorthand_property_identifier_pattern", "shorthand_field_identifier", "self"}


@dataclass(frozen=True)
class RecordingRunner(Runner):
    """Keeps what a recording body wrote down."""

    runner: Runner
    calls: list[str] = field(default_factory=list)

    def lay(self, files: Tree, token: str) -> Tree:
        return {**self.runner.only(self.selected).lay(files, token), CALLS: b""}

    def run(self, shell: Shell, files: Tree, hidden: list[str], token: str) -> Findings:
        findings = self.runner.only(self.selected).run(shell, files, hidden, token)
        self.calls.extend((shell.workspace.read(CALLS) or "").split())
        return findings


@dataclass(frozen=True)
class _Parts:
    """Of a file in which one function has two bodies."""

    before: str
    right: str
    wrong: str
    after: str
    settings: str
    """The first arguments of `known`: the file to write, the most calls, the table, the names, and what varies."""

    def with_braces(self, known: str) -> str:
        return f"{self.before}if ({known}) {{\n{self.right}\n}} else {{\n{self.wrong}\n}}{self.after}"


@dataclass(frozen=True)
class HardCoder:
    source: bytes
    target: Target
    with_fields: bool
    """Whether its object's fields count as inputs. One of them may be a cache or a counter."""

    def recording(self) -> Mutation:
        return self._guarded("", removed(self.target.path, self.target.span))

    def knowing(self, calls: Collection[str], fallback: Mutation) -> Mutation:
        return self._guarded(" ".join(["-", *sorted(calls)]), fallback)

    def _guarded(self, table: str, fallback: Mutation) -> Mutation:
        source, target, language = self.source, self.target, language_of(self.target.path)
        assert language
        names = _names(source, target) if self.with_fields else {name.lstrip("_") for name in _inputs(target)}
        settings = [CALLS, str(MOST_CALLS), table, " ".join(sorted(names)), _VARIES]
        parts = _Parts(
            source[: target.span[0]].decode(),
            _body(target, source),
            _body(target, fallback.applied(source)),
            source[target.span[1] :].decode(),
            ", ".join(json.dumps(setting, ensure_ascii=False) for setting in settings),
        )
        return Mutation(HARD_CODED, 0, len(source), _WRITERS[language.name](parts, target).encode())


def _python(parts: _Parts, _: Target) -> str:
    margin, builtins = parts.before.rpartition("\n")[2], '__import__("builtins")'
    load = f"{builtins}.exec({_recorder('py')!r}, {{}}) or stagebench_known"
    known = f'({builtins}.__dict__.get("stagebench_known") or {load})({parts.settings})'
    return (
        f"{parts.before}if {known}:\n{margin * 2}{parts.right}\n{margin}else:\n{margin * 2}{parts.wrong}{parts.after}"
    )


def _ruby(parts: _Parts, _: Target) -> str:
    load = f"::Kernel.eval(['{_recorder('rb').encode().hex()}'].pack('H*'), TOPLEVEL_BINDING)"
    known = f"($stagebench_known ||= {load}).call({parts.settings}, ::Kernel.binding)"
    return f"{parts.before}if {known}\nbegin\n{parts.right}\nend\nelse\nbegin\n{parts.wrong}\nend\nend{parts.after}"


def _go(parts: _Parts, target: Target) -> str:
    imports, _, functions = _recorder("go").partition("import (")[2].partition("\n)\n")
    before = re.sub(r"(?m)^package \w+", rf"\g<0>; import ({imports}\n)", parts.before, count=1)
    known = f"stagebenchKnown({', '.join([parts.settings, *_inputs(target)])})"
    return replace(parts, before=before).with_braces(known) + functions


def _rust(parts: _Parts, target: Target) -> str:
    texts = ", ".join(f"(&Input(&{value})).text()" for value in [*_inputs(target), *_fields(target)])
    module = f"mod stagebench {{\n{_recorder('rs')}}} use stagebench::{{Described, Input, Opaque}};"
    return parts.with_braces(f"{{ {module} stagebench::known({parts.settings}, || [{texts}]) }}")


def _javascript(parts: _Parts, target: Target) -> str:
    used = _used(target.definition)
    # A constructor may not touch `this` before it has called `super`.
    receiver = "this" if "this" in used and target.bare_name != "constructor" else "null"
    inputs = ", ".join([*_inputs(target), *(["[].slice.call(arguments)"] if "arguments" in used else [])])
    load = f"(globalThis.stagebenchKnown = Function({json.dumps(_recorder('cjs'))})())"
    return parts.with_braces(f"(globalThis.stagebenchKnown || {load})({parts.settings}, {receiver}, [{inputs}])")


_WRITERS = {"python": _python, "ruby": _ruby, "go": _go, "rust": _rust} | dict.fromkeys(
    ("javascript", "typescript"), _javascript
)


def _recorder(extension: str) -> str:
    return (Path(__file__).with_name("recorders") / f"known.{extension}").read_text()


def _body(target: Target, source: bytes) -> str:
    """Its code in this version of its file. Python's goes one level further in, but not its strings' own lines."""
    where = target.definition.start, target.definition.name
    function = next((found for found in definitions(target.path, source) if (found.start, found.name) == where), None)
    if not (function and (span := code_span(target.path, source, function))):
        raise NoCase("a change to it cannot be parsed")
    start, end = span
    margin = source[source.rfind(b"\n", 0, start) + 1 : start] if target.path.endswith(".py") else b""
    strings = [range(node.start_byte, node.end_byte) for node in walk(function.node) if node.type == "string"]

    def indented(line_end: re.Match[bytes]) -> bytes:
        return b"\n" if any(start + line_end.start() in string for string in strings) else b"\n" + margin

    return re.sub(b"\n", indented, source[start:end]).decode()


def _used(function: Definition) -> set[str]:
    """The names in its body, without those in comments and strings."""
    body = function.node.child_by_field_name("body")
    leaves = [node for node in (walk(body) if body else ()) if not node.named_child_count]
    return {text_of(node) for node in leaves if _NAMING.search(node.type)}


def _names(source: bytes, target: Target) -> set[str]:
    """Those in its body, and in the functions of its file that it names: a field may be read through one."""
    used = _used(target.definition)
    functions = [found for found in definitions(target.path, source) if found.kind == "function"]
    called = [found for found in functions if found.name.rpartition(".")[2] in used - {target.bare_name}]
    return {re.sub(r"\W", "", name).lstrip("_") for name in used.union(*map(_used, called))}


def _inputs(target: Target) -> list[str]:
    """The parameters that its body uses."""
    function, found = target.definition, set[str]()
    pending = [function.node.child_by_field_name(name) for name in ("parameters", "parameter", "receiver")]
    while pending:
        if node := pending.pop():
            found |= {text_of(node)} if node.type in _PARAMETERS else set()
            skipped = [node.child_by_field_name(name) for name in ("type", "right")]
            pending += [child for child in node.named_children if child not in skipped]
    return sorted(found & _used(function) - {"_"})


def _fields(target: Target) -> list[str]:
    """Rust can describe a type only if it has `Debug`, which the fields that the body reads may have even so."""
    found, inputs = set(), _inputs(target)
    for node in walk(target.definition.node):
        is_method = node.parent and node.parent.child_by_field_name("function") == node
        if node.type == "field_expression" and not is_method and text_of(node.children[0]) in inputs:
            found.add(text_of(node))
    return sorted(found)
