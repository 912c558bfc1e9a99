"""The static knowledge base: a repository's structure, read with tree-sitter, plus general practice."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from posixpath import dirname

from stagebench.cases.prompt import render
from stagebench.languages.syntax import definitions, parse, walk
from stagebench.mining.change import is_source, is_test

_ENTRY_PATH = re.compile(r"(^|/)(bin|exe)/|(^|/)(__main__|main|cli|index|server|app|lib)\.\w+$")
_LISTED = 6
_LARGEST_PARSED = 500_000


@dataclass(frozen=True)
class Module:
    path: str
    defines: list[str]
    uses: set[str]


def read_modules(source: Mapping[str, str]) -> list[Module]:
    modules = []
    for path, text in source.items():
        if len(text) <= _LARGEST_PARSED and (tree := parse(path, text.encode())):
            defines = [definition.name.rpartition(".")[2] for definition in definitions(path, text.encode())]
            names = (node for node in walk(tree.root_node) if node.type.endswith(("identifier", "constant")))
            modules.append(Module(path, defines, {node.text.decode() for node in names if node.text}))
    return modules


def hubs(modules: list[Module]) -> list[tuple[Module, int, list[str]]]:
    """The source files, most depended on first: each with how many files use it, and its most used names."""
    homes = Counter(name for module in modules for name in set(module.defines))
    ranked = []
    for module in (module for module in modules if not is_test(module.path)):
        own = {name for name in module.defines if homes[name] == 1}
        users = [found for other in modules if other is not module and (found := own & other.uses)]
        popular = Counter(name for found in users for name in sorted(found))
        ranked.append((module, len(users), [name for name, _ in popular.most_common(3)]))
    return sorted(ranked, key=lambda hub: (-hub[1], hub[0].path))


def static_guidance(source: Mapping[str, str]) -> str:
    modules = read_modules(source)
    code = [module for module in modules if is_source(module.path)]
    entries = [
        m.path for m in code if "main" in m.defines or "__main__" in source[m.path] or _ENTRY_PATH.search(m.path)
    ]
    tests = Counter(dirname(module.path) or "." for module in modules if is_test(module.path))
    return render(
        "static_guidance.md",
        "tuning",
        hubs=[hub for hub in hubs(modules)[:_LISTED] if hub[1]],
        entries=sorted(entries, key=len)[:_LISTED],
        tests=tests.most_common(_LISTED),
    )
