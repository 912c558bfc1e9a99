"""Tries changes to a few functions for the price of one start. `generate` uses it, and no judgement does.

pytest collects once. A fork then runs the tests as they are. Each later fork gets other bodies, on disk and in the
functions that are already loaded. That is the same as a fresh run, if none was called before the tests began.

variants.json lies beside the token: {"functions": [[path, name, line]], "port", "calls", "least_seconds", "factor"}.
Each result is posted to the port: {"status": null if it hung, "report", "calls", "seconds"}, or null for a change that
cannot be tried in a fork. The answer is null to end, or a change: {"sources": {path: text}, "tests": [] for all}.
"""

from __future__ import annotations

import _socket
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
from contextlib import closing, suppress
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


def _named(module: ast.Module, name: str) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    found = [node for node in ast.walk(module) if isinstance(node, _FUNCTIONS) and node.name == name]
    return sorted(found, key=lambda node: node.lineno)


class LoadedFunction:
    def __init__(self, path: str, name: str, line: int) -> None:
        self.path, self._name, self._file = path, name, os.path.realpath(os.path.join(CASE, path))
        source = Path(self._file).read_bytes()
        # A change above it would move its line, but not its place among its namesakes.
        self._place = [node.lineno for node in _named(ast.parse(source), name)].index(line)
        self._old, self._heading = self._compiled(source, ())
        alike = [thing for thing in gc.get_objects() if type(thing) is FunctionType and thing.__code__ == self._old]
        self.copies = [function for function in alike if os.path.realpath(function.__code__.co_filename) == self._file]
        files = (str(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values()))
        is_imported = any(os.path.realpath(f) == self._file for f in files if f.endswith(os.path.basename(path)))
        self._is_rewritten = is_imported and not self.copies

    def _compiled(self, source: bytes, free: tuple[str, ...]) -> tuple[CodeType, str]:
        """Its code, and all of it but its body."""
        module = ast.parse(source)
        node = _named(module, self._name)[self._place]
        # A body with no super() must still fit the closure of one that had it.
        node.body += ast.parse(f"if False: {', '.join(free)}").body if free else []
        first = min(part.lineno for part in (node, *node.decorator_list))
        whole = compile(module, self._file, "exec", dont_inherit=True)
        (code,) = (code for code in _codes(whole) if (code.co_name, code.co_firstlineno) == (self._name, first))
        node.body = [ast.Expr(ast.Constant(ast.get_docstring(node)))]
        return code, ast.dump(node)

    def code_in(self, source: str) -> CodeType | None:
        """None unless it can take the place of the code that is loaded."""
        old = self._old
        with suppress(SyntaxError, ValueError, IndexError):
            new, heading = self._compiled(source.encode(), old.co_freevars)
            fits = new.co_freevars == old.co_freevars and new.co_flags & _KIND == old.co_flags & _KIND
            if fits and heading == self._heading and not self._is_rewritten:
                return new
        return None


def exchange(port: int, result: object) -> Any:
    """Without `socket` or `urllib`, which a project's conftest.py may have blocked."""
    body = json.dumps(result).encode()
    with closing(_socket.socket()) as connection:
        connection.settimeout(None)
        connection.connect(("127.0.0.1", port))
        connection.sendall(b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        answer = b"".join(iter(lambda: connection.recv(1 << 20), b""))
    return json.loads(answer.partition(b"\r\n\r\n")[2])


def taken(path: Path) -> str:
    text = path.read_text() if path.exists() else ""
    path.unlink(missing_ok=True)
    return text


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
        self._report = self._private / "report.json"
        self._pulse: int | None = None

    def pytest_runtest_logfinish(self) -> None:
        if self._pulse is not None:
            with suppress(OSError):
                _write(self._pulse, b".")

    def pytest_runtestloop(self, session: Any) -> None:
        """It returns only in a fork, which goes on to run the tests."""
        plan, before = self._plan, survey(self._run.private)
        functions = [LoadedFunction(*where) for where in plan["functions"]]
        sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
        gc.freeze()
        if not (child := self._fork()):
            return
        began = time.monotonic()
        status, slowest = self._wait(*child, float("inf"), float("inf"))
        limits = [max(plan["least_seconds"], plan["factor"] * took) for took in (slowest, time.monotonic() - began)]
        result: object = self._result(status)
        while (request := exchange(plan["port"], result)) and self._tidy(before):
            sources, result = request["sources"], None
            swaps = [(f.copies, f.code_in(sources[f.path])) for f in functions if f.path in sources]
            if not all(code for _, code in swaps):
                continue
            originals = {file: (file.read_bytes(), file.stat()) for file in (Path(CASE, path) for path in sources)}
            for path, source in sources.items():
                Path(CASE, path).write_bytes(source.encode())
            if not (child := self._fork()):
                for function, code in ((function, code) for copies, code in swaps if code for function in copies):
                    function.__code__ = code
                unwanted = self._run.files.keys() - request["tests"] if request["tests"] else ()
                session.items[:] = [item for item in session.items if item.nodeid not in unwanted]
                return
            result = self._result(self._wait(*child, limits[0], 2 * limits[1])[0])
            for file, (original, dates) in originals.items():
                file.write_bytes(original)
                os.utime(file, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        os._exit(0)

    def _result(self, status: int | None) -> dict[str, object]:
        report, calls = taken(self._report), taken(Path(self._plan["calls"]))
        return {"status": status, "report": report, "calls": calls, "seconds": time.monotonic() - _STARTED}

    def _fork(self) -> tuple[int, int] | None:
        listen, pulse = os.pipe()
        if child := os.fork():
            os.close(pulse)
            return child, listen
        os.setsid()
        self._pulse = pulse
        self._run.take_over(str(self._report))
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
    # The report is written by then, and Python's own tidying is slow.
    os._exit(pytest_reporter.main(*sys.argv[1:], more_plugins=lambda run: [VariantsPlugin(run)]))
