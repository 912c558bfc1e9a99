"""JavaScript's runners take whole files, so some tests are run apart by emptying the others in their files."""

from collections.abc import Collection, Mapping

from stagebench.cases.material import Tree, as_text
from stagebench.languages import language_of
from stagebench.languages.bodies import without_type_checks
from stagebench.mining.test_code import TestCode, arguments_of, code_in
from stagebench.mining.test_ids import locate

_SETTINGS = {"number", "object", "comment"}


def isolating(tests: Collection[str], homes: Mapping[str, str], tree: Tree) -> dict[str, bytes]:
    """The files of these tests, where they need that. Every test keeps its title, and so its id."""
    kept: dict[str, list[TestCode | None]] = {}
    for test in tests:
        language = language_of(path := homes.get(test, ""))
        if path in tree and language and language.name in ("javascript", "typescript"):
            kept.setdefault(path, []).append(locate(test, homes, tree, ()))
    return {path: _emptied(path, tree[path], list(filter(None, codes))) for path, codes in kept.items() if all(codes)}


def _emptied(path: str, content: bytes, kept: Collection[TestCode]) -> bytes:
    source, pieces, at = (as_text(content) or "").encode(), [], 0
    calls = [code.node for code in code_in(path, content) if code.is_call]
    for call in sorted(calls, key=lambda call: call.start_byte):
        if call.start_byte < at or any(
            call.start_byte < code.node.end_byte and code.node.start_byte < call.end_byte for code in kept
        ):
            continue
        for body in (argument for argument in arguments_of(call)[1:] if argument.type not in _SETTINGS):
            pieces += [source[at : body.start_byte], b"() => {}"]
            at = body.end_byte
    return without_type_checks(path, b"".join([*pieces, source[at:]]))
