"""One llama-server process."""

import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.serving.llama import Llama
from stagebench.serving.memory import Sampler, Watch
from stagebench.serving.server_log import why_it_ended

# The shell becomes the server, leaving behind a child that waits on our pipe. However this process ends, the pipe
# closes, and the child kills the server's whole group.
_GUARD = 'exec 3<&0 </dev/null; (trap "" TERM; read _ <&3; kill -s KILL 0) & exec "$@" 3<&-'
_HOST = "127.0.0.1"
_PORT_TRIES = 3
_SECONDS_TO_END = 2


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((_HOST, 0))
        return int(probe.getsockname()[1])


class LlamaProcess:
    def __init__(self, llama: Llama, arguments: list[str], sampler: Sampler | None) -> None:
        self._port = free_port()
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115  (closed by stop)
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "sh", llama.executable, *arguments, "--host", _HOST, "--port", str(self._port)],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            env=llama.environment,
            cwd="/",
            start_new_session=True,
        )
        self.watch = Watch(sampler, self._process.pid) if sampler else None

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self._port}/v1"

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def log(self) -> str:
        return os.pread(self._log.fileno(), 32 << 20, 0).decode(errors="replace")

    def wait_until_ready(self, seconds: float, closing: threading.Event) -> bool:
        deadline = time.monotonic() + seconds
        while self.alive and time.monotonic() < deadline:
            if closing.is_set():
                raise Unmeasured(Cause.INTERRUPTED, "the run was stopped")
            connection = HTTPConnection(_HOST, self._port, timeout=2)
            with suppress(OSError, HTTPException):
                connection.request("GET", "/health")
                if connection.getresponse().status == 200:
                    connection.close()
                    return self.alive
            connection.close()
            time.sleep(0.02)
        return False

    def stop(self) -> str:
        """Returns the log, once the server has ended and so given back its memory."""
        if self.watch:
            self.watch.stop()
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(self._process.pid, signal.SIGTERM)
            self._process.wait(timeout=_SECONDS_TO_END)
        assert self._process.stdin
        self._process.stdin.close()
        self._process.kill()
        self._process.wait()
        with self._log:
            return self.log()


def start_server(
    llama: Llama, arguments: list[str], sampler: Sampler | None, seconds: float, closing: threading.Event | None = None
) -> LlamaProcess:
    for tries_left in reversed(range(_PORT_TRIES)):
        server = LlamaProcess(llama, arguments, sampler)
        try:
            if server.wait_until_ready(seconds, closing or threading.Event()):
                return server
        except BaseException:
            server.stop()
            raise
        timed_out, log = server.alive, server.stop()
        if not (tries_left and "couldn't bind" in log):
            break
    reason = f"it was not ready after {seconds:.0f} s" if timed_out else why_it_ended(log)
    raise Unmeasured(Cause.LOAD, f"llama-server did not load the model: {reason}")
