"""Splitting the cases, and the only source that the tuner may read."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from stagebench.cases.material import Tree, as_text
from stagebench.cases.secrets import holds_secret, secret_name
from stagebench.records.base import digest
from stagebench.records.manifest import CaseManifest, Manifest
from stagebench.trials.jobs import Material

MOST_FOR_TUNING = 60
"""Every candidate takes all of these. More would cost hours, and are worth more among those that are held out."""
_SPLITS_TRIED = 50

ModuleKey = tuple[str, str]
"""A repository and a path."""


@dataclass(frozen=True)
class Split:
    tuning: list[Material]
    held_out: list[Material]
    set_aside: list[Material] = field(default_factory=list)
    """They change a module of each side."""


def modules_of(case: Material) -> set[ModuleKey]:
    """Where its answer lies. A repair case also requests files that need no change."""
    paths = [function.partition("::")[0] for function in case.functions] or case.fixed
    return {(case.source or "", path) for path in paths}


def units_of(cases: Sequence[Material]) -> list[list[Material]]:
    """Cases that share a function are one unit. Their order depends on nothing that a user can choose."""
    listed = {c.id: CaseManifest(family="", functions=[f"{c.source}:{name}" for name in c.functions]) for c in cases}
    groups, units = Manifest(cases=listed).groups(), dict[str, list[Material]]()
    for case in cases:
        units.setdefault(groups.get(case.id, case.id), []).append(case)
    return [units[group] for group in sorted(units, key=lambda group: digest("order", group))]


def tuning_order(sides: Split) -> list[Material]:
    """One case of each unit before a second of any, so that the first few say the most."""
    units = units_of(sides.tuning)
    return [unit[turn] for turn in range(max(map(len, units))) for unit in units if turn < len(unit)]


def split(cases: Sequence[Material], seed: int) -> Split:
    """Half for tuning, up to a limit, and the rest held out.

    Generated cases share one tree, so their repository is split by module. Mined ones alone are split by age, the
    older for tuning, because a later commit's tree holds the fixes of earlier ones.
    """
    if len(cases) == 1:
        return Split(list(cases), [])
    wanted, sources = min(len(cases) // 2, MOST_FOR_TUNING), {case.source for case in cases if case.generated}
    on_a_tree = [case for case in cases if case.source in sources]
    first = _by_module(on_a_tree, max(wanted * len(on_a_tree) // len(cases), 1), seed)
    rest = [case for case in cases if first is None or case.source not in sources]
    second = _by_age_or_lot(rest, wanted * len(rest) // len(cases), seed)
    if first is None:
        return second if second.tuning else Split(second.held_out, [])
    return Split(first.tuning + second.tuning, first.held_out + second.held_out, first.set_aside)


def _by_module(cases: Sequence[Material], wanted: int, seed: int) -> Split | None:
    """The best of some seeded tries. None if no split leaves a case on each side."""
    homes = {case.id: modules_of(case) for case in cases}
    sizes = Counter(module for modules in homes.values() for module in modules)
    splits = []
    for attempt in range(_SPLITS_TRIED):
        chosen, count = set[ModuleKey](), 0
        for module in sorted(sizes, key=lambda module: digest(seed, attempt, module)):
            if not chosen or abs(count + sizes[module] - wanted) < abs(count - wanted):
                chosen.add(module)
                count += sizes[module]
        found = Split([], [], [])
        for case in cases:
            inside = homes[case.id] & chosen
            (found.held_out if not inside else found.tuning if inside == homes[case.id] else found.set_aside).append(
                case
            )
        splits += [found] if found.tuning and found.held_out else []
    return min(splits, key=lambda found: abs(len(found.tuning) - wanted) + 2 * len(found.set_aside), default=None)


def _by_age_or_lot(cases: Sequence[Material], wanted: int, seed: int) -> Split:
    dated = sorted((case for case in cases if case.position is not None), key=lambda case: (case.position, case.id))
    old = wanted * len(dated) // max(len(cases), 1)
    found = Split(dated[:old], dated[old:])
    for unit in sorted(units_of([c for c in cases if c.position is None]), key=lambda unit: digest(seed, unit[0].id)):
        (found.tuning if len(found.tuning) + len(unit) <= wanted else found.held_out).extend(unit)
    return found


def readable_source(tree: Tree, tuning: Sequence[Material], every: Collection[Material]) -> dict[str, str]:
    """`tree` is a tuning case's start. No file of the result is a case's answer or hidden test.

    A shared tree is all answers, so it is kept whole, and held-out lines are masked wherever it is shown.
    """
    shared = any(case.generated for case in tuning)
    answers = set() if shared else {found for case in every for found in case.answers}
    source = {}
    for path, data in tree.items():
        versions = [as_text(data), *(case.unfixed.get(path) for case in tuning)]
        text = next((text for text in versions if text is not None and digest(path, text) not in answers), None)
        if text is not None and not secret_name(path) and not holds_secret(text):
            source[path] = text
    return source
