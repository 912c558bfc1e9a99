"""Text from models and users stays text, wherever it is shown."""

import re

# Control characters, and the marks that reverse the direction of what follows.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@(?=\w)")
_HTML = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def visible(text: str) -> str:
    """Safe in a terminal: nothing in it can move the cursor or change the colours."""
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def markdown_text(text: str) -> str:
    escaped = _MARKDOWN.sub(lambda match: "\\" + match[0], " ".join(visible(text).split()))
    return re.sub("[&<>]", lambda match: _HTML[match[0]], escaped)


def spreadsheet_text(value: object) -> object:
    """A spreadsheet would run a cell that begins like a formula."""
    if not isinstance(value, str):
        return value
    text = visible(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\n")) else text
