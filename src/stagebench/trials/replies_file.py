"""A file of replies, read and judged as if a model had given them."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from stagebench.cases.case import Case
from stagebench.cases.episode import SUBMIT, Call
from stagebench.configuration.files import read_text
from stagebench.configuration.validation import Settings, parse
from stagebench.counts import counted
from stagebench.errors import UserError
from stagebench.judging.case_test import CaseTest
from stagebench.judging.rounds import RunRound
from stagebench.records.reply import NO_ANSWER, Reply, Usage
from stagebench.records.result import Attempt
from stagebench.sandbox.protocol import Sandbox
from stagebench.solvers.chain import Chain
from stagebench.solvers.protocol import Solution
from stagebench.trials.answers import case_runner, scripted_context, scripted_reply
from stagebench.trials.attempt import assess
from stagebench.trials.methods import own_solver

Turn = str | list[Call]
"""One reply: its text, or its tool calls."""

_SHAPE = 'a JSON list of replies, or an object with that list under "replies"'
_CALL = '{"tool": NAME, "arguments": {...}}'
# A model may wrap its files in JSON. That is a reply with a fault of format, and does not begin like this.
_LISTS_REPLIES = re.compile(r'\s*(?:\[\s*["\]]|\{.*?(?<!\\)"replies"\s*:)', re.DOTALL)


class _WrittenCall(Settings):
    tool: str
    arguments: dict[str, Any] = {}


def judge_replies(test: CaseTest, sandbox: Sandbox, run: RunRound, path: Path, finish_reason: str) -> Attempt:
    turns, runner = read_replies(path, test.case, finish_reason), case_runner(test, sandbox, run)
    return assess(runner, lambda ask: _solve(test.case, turns, finish_reason, runner.sandbox), lambda name, text: None)


def read_replies(path: Path, case: Case, finish_reason: str = "stop") -> list[Turn]:
    """Where one reply answers the case, the file may be that reply as it is."""
    text = read_text(path)
    if (
        case.kind == "files"
        and case.marker.steps == 1
        and not (path.suffix.lower() == ".json" and _LISTS_REPLIES.match(text))
    ):
        return [text]
    turns = [_turn(item, f"{path}: reply {number}") for number, item in enumerate(_listed(text, path, case), start=1)]
    if case.kind == "episode":
        return turns
    for number, turn in enumerate(turns, start=1):
        if not isinstance(turn, str):
            raise UserError(f"{path}: reply {number} is a tool call, but {case.id} has no tools; give a string")
    wanted = len(case.marker.turns) or case.marker.steps
    # No reply is asked for after one that was cut short.
    if len(turns) > wanted or (len(turns) < wanted and finish_reason not in NO_ANSWER):
        raise UserError(
            f"{path}: {case.id} takes {counted(wanted, 'reply', 'replies')}, and the file has {len(turns)}; "
            f"`stagebench prompt {case.id}` shows what is asked"
        )
    return turns


def _listed(text: str, path: Path, case: Case) -> list[Any]:
    try:
        document = json.loads(text, object_pairs_hook=_without_repeated_keys)
        json.dumps(document, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise UserError(f"{path}: has a \\u escape that is only half of a character; remove it") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: is not valid JSON: {error}. It must be {_SHAPE}") from None
    if isinstance(document, dict):
        if document.get("case", case.id) != case.id:
            raise UserError(f"{path}: is for the case {document['case']!r:.100}, not {case.id!r}")
        document = document.get("replies")
    if not isinstance(document, list):
        raise UserError(f"{path}: must be {_SHAPE}")
    if not document:
        raise UserError(f"{path}: has no replies")
    return document


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON's reader would keep the last value, and so drop a call without a word."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'an object has the key "{key:.100}" twice')
        found[key] = value
    return found


def _turn(item: object, where: str) -> Turn:
    if isinstance(item, str):
        return item
    calls = item if isinstance(item, list) else [item]
    if not calls or not all(isinstance(one, dict) for one in calls):
        raise UserError(
            f"{where} must be a string, a call written {_CALL}, or a list of calls, not {json.dumps(item):.80}"
        )
    return [Call(written.tool, written.arguments) for written in (parse(_WrittenCall, one, where) for one in calls)]


def _solve(case: Case, turns: Sequence[Turn], finish_reason: str, sandbox: Sandbox) -> Solution:
    *earlier, last = (scripted_reply(turn, number) for number, turn in enumerate(turns))
    replies: list[Reply] = [*earlier, last.model_copy(update={"usage": Usage(finish_reason=finish_reason)})]
    solver = Chain(own_solver(case)) if case.marker.steps > 1 else own_solver(case)
    solution = solver.solve(case, scripted_context(replies, sandbox))
    played = solution.facts.episode
    if played and not played.submitted and played.turns > len(turns):
        ending = (
            f"a call of {SUBMIT} that it accepts" if hasattr(case.marker.episode, SUBMIT) else "a reply in plain text"
        )
        if played.malformed_calls:
            calls = counted(played.calls, "call")
            ending += f"; {played.malformed_calls} of {calls} had an unknown tool or wrong arguments"
        unfinished = replace(solution.delivery, contract="no_submission", detail=f"the replies end without {ending}")
        return replace(solution, delivery=unfinished)
    return solution
