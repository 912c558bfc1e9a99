"""Tries several bodies of one function for the price of one start. `generate` uses it, and no judgement does.

pytest collects once. A fork then runs the tests as they are, and leaves the usual report. Each later fork gets another
body, on disk and in the function that is already loaded. That is the same as a fresh run, provided that the function
was not called before the tests began. A body that cannot be tried so gets no result, and is left to a fresh run.

variants.json lies beside the token: {"path", "name", "line", "sources", "least_seconds", "factor", "most_hangs"}.
The results are report-NUMBER.json, and {"seconds": of a fresh run, "statuses": {number: exit status, null if hung}}.
"""

from __future__ import annotations

import ast
import gc
import json
import os
import select
import shutil
import signal
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stagebench.judging.runners.reporters import pytest_reporter
    from stagebench.judging.runners.reporters.judged_run import CASE, JudgedRun
else:
    import pytest_reporter
    from judged_run import CASE, JudgedRun

_STARTED = time.monotonic()
_WRITABLE = (CASE, "/tmp", "/dev/shm")
_KIND = 0x20 | 0x80 | 0x200  # the flags of generators and coroutines, which a decorator may have looked at
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _codes(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes(inner)


def compiled(source: str, path: str, name: str, line: int, free: tuple[str, ...] = ()) -> tuple[CodeType, str]:
    """The function of that name whose `def` is on that line, and all of it but its body."""
    module = ast.parse(source.encode())
    (node,) = (n for n in ast.walk(module) if isinstance(n, _FUNCTIONS) and (n.name, n.lineno) == (name, line))
    # A body with no super() must still fit the closure of one that had it.
    node.body += ast.parse(f"if False: {', '.join(free)}").body if free else []
    first = min(part.lineno for part in (node, *node.decorator_list))
    whole = compile(module, path, "exec", dont_inherit=True)
    (code,) = (code for code in _codes(whole) if (code.co_name, code.co_firstlineno) == (name, first))
    node.body = [ast.Expr(ast.Constant(ast.get_docstring(node)))]
    return code, ast.dump(node)


def survey(private: str) -> dict[str, object]:
    found, pending = {}, list(_WRITABLE)
    while pending:
        for entry in (entry for entry in os.scandir(pending.pop()) if entry.path != private):
            info = entry.stat(follow_symlinks=False)
            is_folder = stat.S_ISDIR(info.st_mode)
            found[entry.path] = info.st_mode if is_folder else (info.st_mode, info.st_size, info.st_mtime_ns)
            pending += [entry.path] * is_folder
    return dict(found)


class VariantsPlugin:
    def __init__(self, run: JudgedRun) -> None:
        self._run, self._private = run, Path(run.private)
        self._plan = json.loads((self._private / "variants.json").read_text())
        self._file = Path(CASE, self._plan["path"])
        self._pulse: int | None = None
        self.is_variant = False

    def pytest_runtest_logfinish(self) -> None:
        if self._pulse is not None:
            with suppress(OSError):
                _write(self._pulse, b".")

    def pytest_runtestloop(self) -> None:
        """It returns only in a fork, which goes on to run the tests."""
        plan, file, swaps = self._plan, self._file, self._swaps()
        original, dates, before = file.read_bytes(), file.stat(), survey(self._run.private)
        sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
        gc.freeze()
        if not (child := self._fork("report.json")):
            return
        began = time.monotonic()
        status, slowest = self._wait(*child, float("inf"), float("inf"))
        limits = [max(plan["least_seconds"], plan["factor"] * took) for took in (slowest, time.monotonic() - began)]
        statuses: dict[int, int | None] = {}
        results = {"seconds": time.monotonic() - _STARTED, "statuses": statuses}
        for number, functions, code in swaps:
            if list(statuses.values()).count(None) >= plan["most_hangs"] or not self._tidy(before):
                break
            file.write_bytes(plan["sources"][number].encode())
            if not (child := self._fork(f"report-{number}.json")):
                self.is_variant = True
                for function in functions:
                    function.__code__ = code
                return
            statuses[number] = self._wait(*child, limits[0], 2 * limits[1])[0]
            file.write_bytes(original)
            os.utime(file, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        (self._private / "variants-results.json").write_text(json.dumps(results))
        os._exit(1 if status is None else status)

    def _swaps(self) -> list[tuple[int, list[FunctionType], CodeType]]:
        path, where = os.path.realpath(self._file), (self._plan["name"], self._plan["line"])
        old, heading = compiled(self._file.read_bytes().decode(), path, *where)
        alike = [thing for thing in gc.get_objects() if type(thing) is FunctionType and thing.__code__ == old]
        functions = [function for function in alike if os.path.realpath(function.__code__.co_filename) == path]
        files = (str(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values()))
        if not functions and any(os.path.realpath(file) == path for file in files if file.endswith(self._file.name)):
            return []  # something rewrote it as it was imported
        swaps = []
        for number, source in enumerate(self._plan["sources"]):
            with suppress(SyntaxError, ValueError):
                new, its_heading = compiled(source, path, *where, old.co_freevars)
                if (its_heading, new.co_freevars, new.co_flags & _KIND) == (
                    heading,
                    old.co_freevars,
                    old.co_flags & _KIND,
                ):
                    swaps.append((number, functions, new))
        return swaps

    def _fork(self, report: str) -> tuple[int, int] | None:
        listen, pulse = os.pipe()
        if child := os.fork():
            os.close(pulse)
            return child, listen
        os.setsid()
        self._pulse = pulse
        self._run.take_over(str(self._private / report))
        return None

    def _wait(self, child: int, listen: int, for_a_test: float, for_all: float) -> tuple[int | None, float]:
        """Its exit status, or None if it hung; and the time of its slowest test."""
        began = last = time.monotonic()
        slowest, status = 0.0, None
        while status is None and (now := time.monotonic()) < min(last + for_a_test, began + for_all):
            if select.select([listen], [], [], 0.05)[0]:
                if os.read(listen, 4096):
                    slowest, last = max(slowest, time.monotonic() - last), time.monotonic()
                else:
                    time.sleep(0.005)
            ended, how = os.waitpid(child, os.WNOHANG)
            if ended:
                status = os.WEXITSTATUS(how) if os.WIFEXITED(how) else 128 + os.WTERMSIG(how)
                slowest = max(slowest, now - last)
        with suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        if status is None:
            os.waitpid(child, 0)
        os.close(listen)
        return status, slowest

    def _tidy(self, before: dict[str, object]) -> bool:
        """Removes what the last fork made. False if the files are still not as they were."""
        try:
            shutil.rmtree(self._private / "cache", ignore_errors=True)
            after = survey(self._run.private)
            for path in sorted(after.keys() - before.keys(), reverse=True):
                (os.rmdir if isinstance(after.pop(path), int) else os.unlink)(path)
        except OSError:
            return False
        return after == before


_write = os.write  # as it is before any test patches it

if __name__ == "__main__":
    made: list[Any] = []

    def plugin(run: JudgedRun) -> list[Any]:
        made.append(VariantsPlugin(run))
        return made

    status = pytest_reporter.main(*sys.argv[1:], more_plugins=plugin)
    if made[0].is_variant:
        os._exit(status)  # its report is written, and Python's own tidying is slow
    sys.exit(status)
