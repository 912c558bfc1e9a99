"""The delivery contract: which files a reply delivers, or the first fault that it has."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from stagebench.deliveries.blocks import FencedBlock, PathReader, Scanner, fence_on, marked_path, split_lines
from stagebench.deliveries.mending import mended
from stagebench.deliveries.recovery import (
    files_in_envelope,
    inner_block,
    is_markdown,
    lone_block,
    only_code,
    plain_path,
    tied_files,
    without_outer_fence,
)
from stagebench.records.reply import NO_ANSWER, REPETITION, UNPARSED

_THINK_END = "</think>"
# Between backticks the tag is being talked about, not used.
_USED_THINK_END = re.compile(r"(?<!`)</think>|</think>(?!`)")
_BARE_THINK_END = re.compile(r"^</think>|</think>$")


@dataclass(frozen=True)
class Reading:
    contract: str
    recovered: dict[str, str] | None = None
    """The delivered files when `contract` is "ok"; otherwise whatever could be unpacked, or None."""
    detail: str = ""


def read_delivery(reply: str, requested: Iterable[str], finish_reason: str | None = "stop") -> Reading:
    wanted = list(dict.fromkeys(requested))
    lines = answer_lines(reply, wanted)
    if finish_reason in NO_ANSWER:
        return cut_short(lines, finish_reason)
    reading = _read_lines(lines, wanted)
    if reading.contract == "ok":
        return reading
    straightened = mended(lines, wanted, marked_path)
    straight = reading if straightened == lines else _read_lines(straightened, wanted)
    files = (only_code(reading.recovered, {}) or {}) | (only_code(straight.recovered, {}) or {})
    return replace(reading, recovered=files or None)


def _read_lines(lines: list[str], wanted: list[str]) -> Reading:
    blocks = list(Scanner(lines, set(wanted)).blocks())
    reading = _read_blocks(blocks, wanted)
    if reading.contract != "no_files":
        return reading
    if (inside := without_outer_fence(lines, blocks)) is not None:
        files = _read_blocks(list(Scanner(inside, set(wanted)).blocks()), wanted).recovered
        return Reading("no_files", files, "the files are inside an outer fence")
    if files := files_in_envelope(["\n".join(lines), *(block.content for block in blocks)], wanted):
        return Reading("no_files", files, "the files are inside a JSON envelope")
    if len(wanted) == 1 and (code := lone_block(blocks)) and not any(map(marked_path, blocks[0].lines)):
        return Reading("no_files", {wanted[0]: code}, f"the block has no FILE line; it should deliver: {wanted[0]}")
    return reading


def cut_short(lines: list[str], finish_reason: str | None) -> Reading:
    if finish_reason == REPETITION:
        return Reading(REPETITION, detail="the reply kept repeating itself, and was stopped")
    if finish_reason == UNPARSED:
        return Reading(UNPARSED, detail="the reply was not in the model's own chat format, so its server refused it")
    if any(line.strip() for line in lines):
        return Reading("truncated", detail="the reply reached its token limit before it was finished")
    return Reading("reasoning_exhausted", detail="reasoning used up the token limit before any answer began")


def answer_text(reply: str) -> str:
    return "\n".join(answer_lines(reply)).strip()


def answer_lines(reply: str, requested: Iterable[str] = (), path_on: PathReader = marked_path) -> list[str]:
    """The reply without the reasoning that a server left at its start."""
    text = reply.removeprefix("\ufeff")
    lines = split_lines(text)
    if _THINK_END in text:
        blocks = list(Scanner(lines, set(requested), path_on).blocks())
        inside = {number for block in blocks for number in block.span} - _ends_in_open_fences(lines, blocks, path_on)
        for number, line in enumerate(lines):
            if number not in inside and (end := _USED_THINK_END.search(line)):
                return [line[end.end() :].lstrip(), *lines[number + 1 :]]
    if text.lstrip().startswith("<think>"):
        # Either the thoughts never end, or a fence left open in them hides their end.
        return split_lines(text.partition(_THINK_END)[2].lstrip(" \t"))
    return lines


def _ends_in_open_fences(lines: list[str], blocks: list[FencedBlock], path_on: PathReader) -> set[int]:
    """The lines that end the thoughts, and only seem to be code because the thoughts left a fence open."""
    unended = {block.span for block in blocks if not block.closed or block.span.stop > len(lines)}
    ends = set()
    for block in blocks:
        tag = next((n for n, line in enumerate(block.lines) if _BARE_THINK_END.search(line.strip())), None)
        if tag is None or any("<think>" in line for line in block.lines[: tag + 1]):
            continue
        after = [block.lines[tag].partition(_THINK_END)[2].lstrip(), *block.lines[tag + 1 :]]
        holds_answer = any(path_on(line) or ((fence := fence_on(line)) and fence.info) for line in after)
        if block.span in unended or (holds_answer and (unended or not path_on(block.heading))):
            ends.add(block.span.start + 1 + tag)
    return ends


def _read_blocks(blocks: list[FencedBlock], wanted: list[str]) -> Reading:
    marked = [(block.path, block) for block in blocks if block.path is not None]
    inner = {path: inner_block(block) for path, block in marked if path in wanted and not is_markdown(path)}
    nested = {path: code for path, code in inner.items() if code is not None}
    proper = {path: block.content for path, block in marked if path in wanted} | nested
    tied = tied_files([block for block in blocks if block.path not in wanted], set(wanted) - set(proper))
    counts = Counter(path for path, _ in marked)
    faults = (
        ("unsafe_path", "this path leaves the repository", [path for path in counts if is_unsafe(path)]),
        ("unclosed_block", "this block is not properly closed", [path for path, block in marked if not block.closed]),
        ("bad_marker", "this file has no plain FILE line", list(tied)),
        ("no_files", "the reply has no FILE line with a block; it should deliver", [] if marked else wanted),
        ("duplicate_file", "delivered more than once", [path for path, count in counts.items() if count > 1]),
        ("extra_file", "not requested", [path for path in counts if path not in wanted]),
        ("missing_file", "not delivered", [path for path in wanted if path not in proper]),
        ("malformed_block", "this block has a second fence inside it", list(nested)),
    )
    files = proper | tied
    for contract, words, paths in faults:
        if paths:
            return Reading(contract, files or None, f"{words}: {', '.join(paths):.300}")
    return Reading("ok", files)


def is_unsafe(path: str) -> bool:
    forms = (path.replace("\\", "/"), plain_path(path))
    return any(re.match(r"/|~/|[A-Za-z]:/", form) or ".." in form.split("/") for form in forms)
