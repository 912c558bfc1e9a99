"""Splitting the cases, and the only source that the tuner may read."""

from collections.abc import Sequence

from stagebench.cases.material import Tree, as_text
from stagebench.cases.secrets import holds_secret, secret_name
from stagebench.records.base import digest
from stagebench.trials.jobs import Material


def split(cases: Sequence[Material], seed: int) -> tuple[list[Material], list[Material]]:
    """Half for tuning, half held out.

    Mined cases are split by age, the older for tuning, because a later commit's tree holds the fixes of earlier ones.
    """
    dated = sorted((case for case in cases if case.position is not None), key=lambda case: (case.position, case.id))
    others = sorted((case for case in cases if case.position is None), key=lambda case: digest(seed, case.id))
    old, rest = len(dated) // 2, len(cases) // 2 - len(dated) // 2
    return dated[:old] + others[:rest], dated[old:] + others[rest:]


def readable_source(tree: Tree, tuning: Sequence[Material], every: Sequence[Material]) -> dict[str, str]:
    """`tree` is the first tuning case's start. No case's answer or hidden test is in the result."""
    answers = {found for case in every for found in case.answers}
    source = {}
    for path, data in tree.items():
        versions = [as_text(data), *(case.unfixed.get(path) for case in tuning)]
        text = next((text for text in versions if text is not None and digest(path, text) not in answers), None)
        if text is not None and not secret_name(path) and not holds_secret(text):
            source[path] = text
    return source
