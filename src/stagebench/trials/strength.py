"""How strong a case's judge is: small faults are put into its reference, one at a time."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from stagebench.cases.case import REFERENCE, Case
from stagebench.causes import Cause
from stagebench.configuration.files import read_toml
from stagebench.errors import Unmeasured, UserError
from stagebench.judging.case_runner import CaseRunner
from stagebench.languages.bodies import without_unused_imports
from stagebench.languages.mutations import mutations
from stagebench.languages.syntax import Definition, definitions
from stagebench.records.base import Frozen, digest
from stagebench.trials.answers import as_reply

EQUIVALENT = "equivalent.toml"
# Many mutants loop for ever. Each still gets ten times the reference's time, but not the floor that protects a model.
_LEAST_SECONDS = 3


class Mutant(Frozen):
    id: str
    """It stays the same while its function's name and its own lines do."""
    path: str
    line: int
    kind: str
    before: str
    after: str


class Strength(Frozen):
    stopped: int = 0
    survivors: list[Mutant] = []
    equivalent: int = 0
    """Recorded as such, with a reason."""
    not_built: int = 0
    not_tried: int = 0
    stale: list[str] = []
    """Recorded as equivalent, though a test stops them or there is no such mutant."""


def measure_strength(runner: CaseRunner, most: int, ids: Collection[str] = ()) -> Strength:
    """Of the first `most` mutants, or of those that `ids` names."""
    case, equivalent = runner.case, _recorded_as_equivalent(runner.case)
    if "seconds" not in case.marker.limits.model_fields_set:
        limits = case.marker.limits.model_copy(update={"seconds": _LEAST_SECONDS})
        runner.case = replace(case, marker=case.marker.model_copy(update={"limits": limits}))
    every = sorted(_mutants(case), key=lambda pair: (pair[0].id not in ids, pair[0].id))
    if unknown := sorted(set(ids) - {mutant.id for mutant, _ in every}):
        raise UserError(f"{case.id} has no mutant {', '.join(unknown)}. An id changes when its line does")
    most = len(set(ids)) or most
    outcomes: dict[str, list[Mutant]] = {"stopped": [], "survived": [], "not built": []}
    for mutant, source in every[:most]:
        judgement = runner.judge(as_reply(case, {**case.references[REFERENCE], mutant.path: source}))
        if judgement.verdict == "unmeasured":
            raise Unmeasured(
                Cause(judgement.cause or Cause.INTERNAL), f"the mutant {mutant.id} is unmeasured: {judgement.detail}"
            )
        failure = "not built" if judgement.cause == Cause.BUILD_FAILED else "stopped"
        outcomes["survived" if judgement.verdict == "passed" else failure].append(mutant)
    survivors = [mutant for mutant in outcomes["survived"] if mutant.id not in equivalent]
    may_survive = {mutant.id for mutant in [*outcomes["survived"], *(mutant for mutant, _ in every[most:])]}
    return Strength(
        stopped=len(outcomes["stopped"]),
        survivors=sorted(survivors, key=lambda mutant: (mutant.path, mutant.line)),
        equivalent=len(outcomes["survived"]) - len(survivors),
        not_built=len(outcomes["not built"]),
        not_tried=len(every[most:]),
        stale=sorted(equivalent - may_survive),
    )


def _recorded_as_equivalent(case: Case) -> set[str]:
    reasons = read_toml(path) if (path := case.folder / EQUIVALENT).exists() else {}
    for mutant, reason in reasons.items():
        if not (isinstance(reason, str) and reason.strip()):
            raise UserError(f'{path}: write {mutant} = "why no test could tell it from the reference"')
    return {mutant.lower() for mutant in reasons}


def _mutants(case: Case) -> Iterator[tuple[Mutant, str]]:
    """Each with its whole file."""
    sources = {path: text.encode() for path, text in case.references[REFERENCE].items()}
    seen: set[tuple[str, bytes]] = set()
    ids: set[str] = set()
    for path, function in _relevant_functions(case, sources):
        source = sources[path]
        for mutation in mutations(source, function):
            if (path, changed := mutation.applied(source)) in seen:  # an inner function's, met in the outer one
                continue
            seen.add((path, changed))
            start = source.rfind(b"\n", 0, mutation.start) + 1
            end = len(source) if (found := source.find(b"\n", max(mutation.end - 1, start))) < 0 else found
            before = source[start:end].decode()
            after = (source[start : mutation.start] + mutation.text + source[mutation.end : end]).decode()
            name = digest(path, function.name, before.split(), after.split())[:8]
            while name in ids:  # the same line, twice in one function
                name = digest(name)[:8]
            ids.add(name)
            line = source.count(b"\n", 0, start) + 1
            mutant = Mutant(id=name, path=path, line=line, kind=mutation.kind, before=before, after=after)
            yield mutant, without_unused_imports(path, changed).decode()


def _relevant_functions(case: Case, sources: dict[str, bytes]) -> list[tuple[str, Definition]]:
    """Those that the reference changes, and those in the requested files that they call."""
    functions = [
        (p, found) for p, source in sources.items() for found in definitions(p, source) if found.kind == "function"
    ]
    lines = {path: _changed_lines(case.start.get(path, b""), source) for path, source in sources.items()}
    changed = [(p, f) for p, f in functions if any(f.first_line <= line <= f.last_line for line in lines[p])]
    used = {name.decode() for p, f in changed for name in re.findall(rb"\w+[?!]?", sources[p][f.start : f.end])}
    used |= {name.rstrip("?!") for name in used}  # only in Ruby is the mark a part of the name
    return [(p, f) for p, f in functions if (p, f) in changed or f.name.rpartition(".")[2] in used]


def _changed_lines(before: bytes, after: bytes) -> set[int]:
    """Of `after`, from 1. Where lines are only removed, it is the one before them."""
    steps = SequenceMatcher(None, before.splitlines(), after.splitlines(), autojunk=False).get_opcodes()
    return {n for tag, _, _, start, end in steps if tag != "equal" for n in range(start + 1, end + 1) or [start]}
