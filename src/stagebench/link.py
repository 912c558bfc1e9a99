"""The one way in which processes talk: method calls over a channel of execnet, which xdist is built on.

Arguments and results travel as JSON, and become records again by the method's type annotations.
"""

import itertools
import json
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from stagebench.causes import Cause
from stagebench.errors import Unmeasured, UserError

_encode = partial(json.dumps, default=to_jsonable_python)


@cache
def _types(interface: type, method: str) -> list[TypeAdapter[Any]]:
    """Those of its parameters, and then of its result."""
    return [TypeAdapter(hint) for hint in get_type_hints(getattr(interface, method)).values()]


class Proxy:
    """Has the methods of `interface`, and runs them in the process that serves the channel's other end."""

    def __init__(self, channel: Any, interface: type, peer: str, on_close: Callable[[], None] = lambda: None) -> None:
        self._channel, self._interface, self._on_close = channel, interface, on_close
        self._lost = "unmeasured", [Cause.HOST_LOST, f"the connection to {peer} was lost"]
        self._numbers, self._closed = itertools.count(), False
        self._waiting: dict[int, queue.SimpleQueue[Any]] = {}
        channel.setcallback(self._receive, endmarker=None)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)

    def _call(self, method: str, *arguments: object) -> Any:
        number = next(self._numbers)
        box = self._waiting[number] = queue.SimpleQueue[Any]()
        try:
            self._channel.send(_encode([number, method, arguments]))
            kind, value = self._lost if self._closed else box.get()
        except OSError:
            kind, value = self._lost
        finally:
            del self._waiting[number]
        if kind == "unmeasured":
            raise Unmeasured(Cause(value[0]), *value[1:])
        if kind != "result":
            raise (OSError if kind == "os_error" else UserError)(*value)
        return _types(self._interface, method)[-1].validate_python(value)

    def _receive(self, message: str | None) -> None:
        if message is None:
            self._closed = True
            self._on_close()
            for box in list(self._waiting.values()):
                box.put(self._lost)
        else:
            number, answer = json.loads(message)
            if waiting := self._waiting.get(number):
                waiting.put(answer)


def serve(channel: Any, interface: type, target: object, on_close: Callable[[], None] = lambda: None) -> None:
    """Each call gets a thread, since one may wait for hours while others go by."""

    def answer(number: int, method: str, arguments: list[object]) -> None:
        try:
            given = map(TypeAdapter.validate_python, _types(interface, method), arguments)
            outcome = "result", getattr(target, method)(*given)
        except UserError as error:
            outcome = "user_error", [str(error)]
        except OSError as error:
            outcome = "os_error", [error.errno, error.strerror or str(error)]
        except Exception as error:
            fault = error if isinstance(error, Unmeasured) else Unmeasured.internal(error)
            outcome = "unmeasured", [fault.cause, fault.detail, fault.retries, fault.retry_after, fault.server_answers]
        with suppress(OSError):  # the caller is gone
            channel.send(_encode([number, outcome]))

    def receive(message: str | None) -> None:
        if message is None:
            on_close()
        else:
            threading.Thread(target=answer, args=json.loads(message), daemon=True).start()

    channel.setcallback(receive, endmarker=None)
