"""Exactly what a model is sent."""

import json
from collections import Counter
from functools import cache
from posixpath import dirname
from typing import Any

import jinja2

from stagebench.cases.case import Case
from stagebench.cases.episode import SUBMIT, Episode
from stagebench.cases.excerpts import excerpt
from stagebench.cases.material import as_text
from stagebench.cases.secrets import holds_secret, secret_name
from stagebench.deliveries.formats import Excerpts, file_blocks
from stagebench.deliveries.function_names import trait_of
from stagebench.languages import LANGUAGES, PYTHON
from stagebench.languages.inline_tests import INLINE
from stagebench.languages.syntax import definitions

_MOST_LISTED = 150
_MOST_NEARBY = 30
# In characters. Copying a larger file costs more than learning to write an edit does.
_LARGEST_REWRITTEN = 2000


@cache
def _templates(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(f"stagebench.{package}"), undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["blocks"] = file_blocks
    return environment


def render(template: str, package: str = "cases", /, **values: Any) -> str:
    return _templates(package).get_template(template).render(values).strip() + "\n"


def episode_rules(episode: Episode, turns: int) -> str:
    return render("episode.md", turns=turns, submits=hasattr(episode, SUBMIT))


def case_prompt(case: Case) -> str:
    """For a conversation or an episode, whatever of it does not depend on the model's replies."""
    if case.kind == "conversation":
        return render("conversation.md", system=case.marker.system, turns=case.marker.turns)
    if case.kind == "episode":
        episode = case.episode()
        rules = episode_rules(episode, episode.turns)
        return f"{rules}\n{episode.task()}\n\n{json.dumps(episode.schemas(), indent=1, ensure_ascii=False)}\n"
    if case.marker.steps > 1:
        return "\n".join(
            f"════ step {n} ════\n\n{case_prompt(case.step(n, {}))}" for n in range(1, case.marker.steps + 1)
        )
    return _files_prompt(case)


def shown_ranges(case: Case) -> Excerpts:
    """The files that are shown only in part. One that must be delivered whole never is."""
    excerpts = case.marker.excerpts.items()
    return {path: ranges for path, ranges in excerpts if not (case.format.whole and path in case.files)}


def _files_prompt(case: Case) -> str:
    ranges = shown_ranges(case)
    texts = {path: as_text(case.start[path]) for path in case.start if path in ranges or not case.omits(path)}
    shown = {path: text for path, text in texts.items() if text is not None}
    if case.marker.private:
        shown = {
            path: text
            for path, text in shown.items()
            if path in case.files or not (secret_name(path) or holds_secret(text))
        }
    return render(
        "single_reply.md",
        task=case.task,
        shown={path: text for path, text in shown.items() if path not in ranges},
        excerpts=[excerpt(path, shown[path], ranges[path], path in case.files) for path in shown if path in ranges],
        listed=_listed([path for path in case.start if path not in shown], case),
        requested=case.files,
        instructions=case.format.instructions,
        toolchains=_toolchains(case),
        **({} if case.format.whole else _forms(case)),
    )


def _listed(paths: list[str], case: Case) -> list[str]:
    if case.format.whole:
        named = paths[:_MOST_LISTED]
    else:
        paths = [path for path in paths if not path.endswith(INLINE)]
        folders = {dirname(path) for path in case.files}
        named = [path for path in paths if dirname(path) in folders][:_MOST_NEARBY]
    rest = len(paths) - len(named)
    return named + [f"and {rest} more" if named else f"{rest} in other folders"] * (rest > 0)


def _toolchains(case: Case) -> list[str]:
    environment = case.environment
    languages = [] if environment and environment.image else (case.marker.language or "").split("+")
    toolchains = [LANGUAGES[name].toolchain for name in languages if name in LANGUAGES]
    if environment and environment.python:
        toolchains = [f"Python {environment.python}", *(name for name in toolchains if name != PYTHON.toolchain)]
    return [name for name in toolchains if name]


def _forms(case: Case) -> dict[str, object]:
    """What the instructions show is decided from the start alone, so it says nothing about the fix."""
    start = case.requested
    functions = [
        (path, found)
        for path, text in start.items()
        for found in definitions(path, text.encode())
        if found.kind == "function"
    ]
    names = Counter((path, found.name) for path, found in functions if trait_of(found))
    rewritable = [
        path for path, text in start.items() if len(text) <= _LARGEST_REWRITTEN and path not in case.marker.excerpts
    ]
    needed = {"FUNCTION": functions, "EDIT": any(start.values()), "FILE": rewritable}
    return {
        "forms": [form for form in case.format.forms if needed[form]] or [form for form in needed if needed[form]],
        "new": [path for path in start if path not in case.start],
        "rewritable": rewritable,
        "shared_name": any(count > 1 for count in names.values()),
    }
