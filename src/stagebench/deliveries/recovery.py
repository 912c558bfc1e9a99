"""Finding files in a reply that broke the contract. Only packaging is removed: no byte of code changes."""

import json
import re
from collections.abc import Collection, Iterable, Mapping

from stagebench.deliveries.blocks import FencedBlock, PathReader, fence_on, marked_path
from stagebench.records.reply import CONTROL_TOKEN

_LONGEST_HEADING = 500
_LIST_MARKS = re.compile(r"^(?:\s|#+\s|>\s|[-*+]\s|\d+[.)]\s)*")
_PLAIN = re.compile(r"([A-Za-z][\w./-]*)?")
_DIFF = re.compile(r"^(?:diff --git |@@ -\d|--- .*\n\+\+\+ |\*\*\* Begin Patch)", re.MULTILINE)
_COMMENT = re.compile(r"\s*(?:#|//|--|/\*|<!--)(.*?)(?:\*/|-->)?")


def plain_path(line: str) -> str:
    """The path that a line would name without its Markdown marks, control tokens and backslashes."""
    if len(line) <= _LONGEST_HEADING and _PLAIN.fullmatch(line):
        return line
    pieces = [piece for piece in CONTROL_TOKEN.split(line[-_LONGEST_HEADING:]) if piece.strip()]
    text = re.sub(r"[*`\"']", "", _LIST_MARKS.sub("", pieces[-1] if pieces else "")).strip().rstrip(":")
    if emphasis := re.fullmatch(r"(_+)(.+)\1", text):
        text = emphasis[2]
    text = re.sub(r"(?i)^(?:file(?:name)?|path)\s*:", "", text).strip()
    return text.replace("\\", "/").removeprefix("./")


def tied_files(blocks: list[FencedBlock], wanted: Collection[str]) -> dict[str, str]:
    """Blocks that name a wanted path some other way. A heading outweighs an info string, and that a comment."""
    by_comment, by_info, by_heading = {}, {}, {}
    for block in blocks:
        first = block.lines[0][:_LONGEST_HEADING].rstrip() if block.lines else ""
        if (path := plain_path(block.heading)) in wanted:
            by_heading[path] = block.content
        elif block.path is not None:
            continue
        elif named := [
            path for word in re.split(r"[\s:=]", block.info[:_LONGEST_HEADING]) if (path := plain_path(word)) in wanted
        ]:
            by_info[named[0]] = block.content
        elif (comment := _COMMENT.fullmatch(first)) and (path := plain_path(comment[1])) in wanted:
            by_comment[path] = block.content
        elif (inner := marked_path(first)) in wanted and not any(map(_is_packaging, block.lines[1:])):
            by_comment[str(inner)] = block.content.partition("\n")[2]
    return by_comment | by_info | by_heading


def _is_packaging(line: str) -> bool:
    return bool(marked_path(line) or fence_on(line))


def without_outer_fence(
    lines: list[str], blocks: list[FencedBlock], path_on: PathReader = marked_path
) -> list[str] | None:
    outer = next((block for block in blocks if any(map(path_on, block.lines))), None)
    if outer is None:
        return None
    opener, inside = fence_on(lines[outer.span.start]), lines[outer.span.start + 1 :]
    assert opener
    for number in reversed(range(len(inside))):
        if (fence := fence_on(inside[number])) and fence.rivals(opener) and not fence.info:
            return inside[:number]
    return inside


def files_in_envelope(candidates: Iterable[str], wanted: Collection[str]) -> dict[str, str]:
    """From {"files": [{"path": …, "content": …}]}, that list alone, or an object of paths and contents."""
    for candidate in candidates:
        try:
            document = json.loads(candidate)
        except (ValueError, RecursionError):
            continue
        entries = document.get("files", document) if isinstance(document, dict) else document
        if isinstance(entries, dict):
            entries = [entries] if "path" in entries else [{"path": k, "content": v} for k, v in entries.items()]
        files = {}
        for entry in entries if isinstance(entries, list) else []:
            path, content = (entry.get("path"), entry.get("content")) if isinstance(entry, dict) else (None, None)
            if isinstance(path, str) and isinstance(content, str) and path.removeprefix("./") in wanted:
                files[path.removeprefix("./")] = content.replace("\r\n", "\n")
        if files:
            return files
    return {}


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown", ".mdx"))


def is_usage(info: str, path: str) -> bool:
    """Whether a block of this language shows how to run the file, or what it prints."""
    return info in ("sh", "bash", "shell", "console", "text", "output") and not path.endswith((".sh", ".txt"))


def inner_block(block: FencedBlock) -> str | None:
    """The inside of a block with a language that is all that this block holds."""
    lines = [line for line in block.lines if line.strip()]
    first, last = (fence_on(lines[0]), fence_on(lines[-1])) if len(lines) > 1 else (None, None)
    if not (first and first.info and last and not last.info) or any(map(fence_on, lines[1:-1])):
        return None
    return "".join(f"{line}\n" for line in block.content.strip().split("\n")[1:-1])


def lone_block(blocks: list[FencedBlock]) -> str | None:
    """The code of a reply's only block. A diff is no file."""
    if len(blocks) != 1 or blocks[0].path or blocks[0].info.lower() in ("diff", "patch"):
        return None
    code = inner_block(blocks[0]) or blocks[0].content
    return None if not code.strip() or _DIFF.search(code) else code


def only_code(files: Mapping[str, str] | None, start: Mapping[str, str]) -> dict[str, str] | None:
    """Without files that are empty, or still begin or end with a fence."""

    def is_code(path: str, text: str) -> bool:
        lines = text.strip().split("\n")
        fenced = any(line.lstrip().startswith("```") for line in (lines[0], lines[-1])) or lines[-1].endswith("```")
        return text == start.get(path) or (bool(lines[0]) and (is_markdown(path) or not fenced))

    return {path: text for path, text in (files or {}).items() if is_code(path, text)} or None
