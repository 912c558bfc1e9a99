"""The ways in which work stops short."""

import difflib
from collections.abc import Iterable, Sequence
from typing import Self

from stagebench.causes import Cause


class UserError(Exception):
    """Bad input, or a missing tool. The message is for the user: what happened, where, and what to do."""


class Unmeasured(Exception):
    """Something other than the model's answer kept an attempt from being measured."""

    def __init__(
        self,
        cause: Cause,
        detail: str,
        retries: Sequence[str] = (),
        retry_after: float | None = None,
        server_answers: bool = False,
    ) -> None:
        """`server_answers` says that a greeting got through just after this fault."""
        super().__init__(f"{cause}: {detail}")
        self.cause, self.detail, self.retries = cause, detail, list(retries)
        self.retry_after, self.server_answers = retry_after, server_answers

    @classmethod
    def internal(cls, error: Exception) -> Self:
        return cls(Cause.INTERNAL, f"stagebench itself failed: {type(error).__name__}: {error}")


class TestsDoNotRun(Exception):
    """A repository's own tests, at HEAD. The message has the cause, and the next thing to try."""


class ToolError(Exception):
    """Raised by a tool to tell the model what was wrong with its request. The episode goes on."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else the choices."""
    choices = sorted(known)
    if close := difflib.get_close_matches(wrong, choices, n=1):
        return f'did you mean "{close[0]}"?'
    if not choices:
        return "there are none"
    return f"choose from {', '.join(choices[:30])}" + (" and more" if len(choices) > 30 else "")
