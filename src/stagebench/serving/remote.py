"""A rig on another machine. stagebench must be installed there; it is reached as xdist reaches a worker."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import execnet

from stagebench.configuration.matrix import Matrix, parse_matrix
from stagebench.errors import Refusal, Unmeasured
from stagebench.records.base import dumped
from stagebench.records.reply import Reply, Request
from stagebench.records.sheet import ModelSheet, RigSheet, Serving
from stagebench.serving.link import Caller, answer_calls
from stagebench.serving.site import LocalSite

_START = "from stagebench.serving.remote import serve_rig; serve_rig(channel)"


class RemoteSite:
    def __init__(self, matrix: Matrix, rig: str) -> None:
        self._host = str(matrix.rigs[rig].host)
        self._group = execnet.Group()
        try:
            channel = self._group.makegateway(self._host).remote_exec(_START)
            channel.send([str(matrix.path), dict(matrix.document), rig])
            channel.receive(120)
        except Exception as error:  # execnet's errors share no base
            self.disconnect()
            reason = (str(error).strip().splitlines() or [type(error).__name__])[-1]
            raise Refusal(f'{matrix.path}: stagebench cannot be started on the host "{self._host}": {reason}') from None
        self._call = Caller(channel, self._host)

    def rig_sheet(self) -> RigSheet:
        return RigSheet.model_validate(self._before_the_run("rig_sheet"))

    def describe(self, name: str) -> ModelSheet:
        return ModelSheet.model_validate(self._before_the_run("describe", name))

    def open(self, name: str, earlier: Serving | None, longest_prompt: int, team: bool) -> None:
        self._call("open", name, earlier and dumped(earlier), longest_prompt, team)

    def ask(self, name: str, request: Request) -> Reply:
        return Reply.model_validate(self._call("ask", name, dumped(request)))

    def serving(self, name: str) -> Serving:
        return Serving.model_validate(self._call("serving", name))

    def close(self, name: str) -> str:
        return str(self._call("close", name))

    def disconnect(self) -> None:
        self._group.terminate(timeout=5)

    def _before_the_run(self, action: str, *arguments: Any) -> Any:
        try:
            return self._call(action, *arguments)
        except (Refusal, Unmeasured) as error:
            raise Refusal(f'on the host "{self._host}": {error}') from None


def serve_rig(channel: Any) -> None:
    """Runs on the rig's machine, until the controller lets go."""
    path, document, rig = channel.receive()
    site = LocalSite(parse_matrix(Path(path), document), rig, lambda words: print(words, file=sys.stderr))
    actions: dict[str, Callable[..., Any]] = {
        "rig_sheet": lambda: dumped(site.rig_sheet()),
        "describe": lambda name: dumped(site.describe(name)),
        "open": lambda name, earlier, *rest: site.open(name, earlier and Serving.model_validate(earlier), *rest),
        "ask": lambda name, request: dumped(site.ask(name, Request.model_validate(request))),
        "serving": lambda name: dumped(site.serving(name)),
        "close": site.close,
    }
    released = threading.Event()
    answer_calls(channel, actions, released.set)
    channel.send("ready")
    released.wait()
    site.disconnect()
