"""The entry point that every pytest in this environment loads. It brings the plugin in only when a suite is asked for.

A project that merely holds a suite gets none of our options, markers or fixtures, and the suite is not collected.
"""

import ast
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import pytest

from stagebench.configuration.suite import PLUGIN, Suite, enclosing_suite, suite_at

_PASSED_OVER = pytest.StashKey[dict[Suite, None]]()


def marks_asked_for(expression: str) -> set[str]:
    """The names in a -m expression that are not negated: `-m "not slow"` must never start a benchmark."""

    def names(node: ast.AST, wanted: bool) -> Iterator[str]:
        if isinstance(node, ast.Name) and wanted:
            yield node.id
        for child in ast.iter_child_nodes(node):
            yield from names(child, wanted != isinstance(node, ast.UnaryOp))

    try:
        return set(names(ast.parse(expression.strip(), mode="eval"), True))
    except SyntaxError:
        return set()


def _is_benchmark(expression: str) -> bool:
    return bool({"official", "probe"} & marks_asked_for(expression))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """pytest looks for its first conftest.py beside the paths on the command line, before it knows our options.

    It takes the value of `--models /elsewhere/models.toml` for such a path, and would miss the suite.
    """
    known, here = early_config.known_args_namespace, early_config.invocation_params.dir
    cut, *named = (Path(os.path.abspath(here / w.partition("::")[0])) for w in (known.confcutdir, *known.file_or_dir))
    for path in (cut, here, *named):
        suite = enclosing_suite(path)
        if suite is None or suite.home in cut.parents:
            continue
        if path.is_relative_to(suite.home) or _is_benchmark(known.markexpr):
            early_config.pluginmanager.import_plugin(PLUGIN)
            # With no path at all pytest goes by testpaths, whose own conftest.py files it must still load first.
            if named or not here.is_relative_to(suite.root):
                known.file_or_dir.append(str(suite.home / "conftest.py"))
            return


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Before its conftest.py is imported: that of a released suite names pytest_plugins, which pytest would refuse."""
    in_a_part = collection_path.name in ("bench_tests", "repos", "environments")
    suite = suite_at(collection_path) or (suite_at(collection_path.parent) if in_a_part else None)
    if suite is None or (collection_path == suite.root and suite.shares_root):
        return None
    plugins = config.pluginmanager
    begun = collection_path != suite.root or plugins.has_plugin(str(suite.root / "conftest.py"))
    if begun and plugins.has_plugin(PLUGIN):
        return None
    config.stash.setdefault(_PASSED_OVER, {})[suite] = None
    return True


def pytest_report_collectionfinish(config: pytest.Config) -> list[str]:
    suites = config.stash.get(_PASSED_OVER, {}) if _is_benchmark(config.option.markexpr) else {}
    return [f"A suite runs when it is named: add {shlex.quote(os.path.relpath(suite.home))}" for suite in suites]
