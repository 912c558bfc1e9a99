"""From a solution to the record of one attempt."""

import difflib
import re
from collections.abc import Callable, Mapping
from typing import Any

from stagebench.cases.case import Case
from stagebench.cases.material import as_text
from stagebench.judging.examiner import Examiner
from stagebench.records.delivery import Delivery
from stagebench.records.result import Attempt
from stagebench.solvers.protocol import Solution

_ELISION = re.compile(
    r"^[ \t]*(?:#|//|/\*)[^\n]{0,80}?(?:\.\.\.|…|rest of|existing|remaining)[^\n]{0,60}?"
    r"(?:unchanged|same|as before|as they were|omitted|code|methods|file)",
    re.IGNORECASE | re.MULTILINE,
)
# difflib is quadratic at worst, and a file this long is better read whole.
_LONGEST_DIFFED = 5000

Keep = Callable[[str, str], None]


def assess(examiner: Examiner, solution: Solution, keep: Keep) -> Attempt:
    """Judges the delivery, and then any recovered code. `keep` is given each file worth saving."""
    case, delivery = examiner.exam.case, solution.delivery
    files = solution.recovered or {**delivery.files, **dict.fromkeys(delivery.removed, "")}
    for path, text in files.items():
        keep(f"files/{path}", text)
    if files:
        keep("changes.diff", diff(case, files))
    judgement = examiner.judge(delivery, lambda stage, text: keep(f"logs/{stage}.log", text))
    fields: dict[str, Any] = {**dict(judgement), "contract": delivery.contract}
    fields["likely_elided"] = likely_elided(case, files)
    if solution.recovered:
        code = examiner.judge(
            Delivery(solution.recovered, case.marker.removes),
            lambda stage, text: keep(f"logs/recovered-{stage}.log", text),
        )
        fields |= {"code_verdict": code.verdict, "code_failed_stage": code.failed_stage}
    return Attempt(**fields)


def _before(case: Case, path: str) -> str:
    return as_text(case.start.get(path, b"")) or ""


def diff(case: Case, files: Mapping[str, str]) -> str:
    pieces = []
    for path, text in files.items():
        old, new = _before(case, path).split("\n"), text.split("\n")
        if max(len(old), len(new)) > _LONGEST_DIFFED and old != new:
            pieces.append(f"--- a/{path}\n+++ b/{path}\n(too long to compare; see files/)")
        else:
            pieces += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", lineterm="")
    return "".join(f"{line}\n" for line in pieces)


def likely_elided(case: Case, files: Mapping[str, str]) -> list[str]:
    """Files with a new comment that stands in for code. They are flagged, and judged as they are."""
    return [
        path
        for path, text in files.items()
        if any(found not in _before(case, path) for found in _ELISION.findall(text))
    ]
