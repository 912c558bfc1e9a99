"""Calls between processes, over a channel of execnet, the library through which xdist reaches its workers."""

import itertools
import json
import queue
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from stagebench.errors import Refusal, Unmeasured

_CLOSED = "closed"


class Caller:
    def __init__(self, channel: Any, peer: str, on_close: Callable[[], None] = lambda: None) -> None:
        self._channel, self._on_close = channel, on_close
        self._lost = {"unmeasured": ["host_lost", f"the connection to {peer} was lost"]}
        self._numbers = itertools.count()
        self._waiting: dict[int, queue.SimpleQueue[dict[str, Any]]] = {}
        self._closed = False
        channel.setcallback(self._receive, endmarker=_CLOSED)

    def __call__(self, action: str, *arguments: Any) -> Any:
        number = next(self._numbers)
        box = self._waiting[number] = queue.SimpleQueue[dict[str, Any]]()
        try:
            self._channel.send(json.dumps([number, action, arguments]))
            answer = self._lost if self._closed else box.get()
        except OSError:
            answer = self._lost
        finally:
            del self._waiting[number]
        if "unmeasured" in answer:
            raise Unmeasured(*answer["unmeasured"])
        if "refusal" in answer:
            raise Refusal(answer["refusal"])
        if "os_error" in answer:
            raise OSError(*answer["os_error"])
        return answer["result"]

    def _receive(self, message: str) -> None:
        if message == _CLOSED:
            self._closed = True
            self._on_close()
            for box in list(self._waiting.values()):
                box.put(self._lost)
        else:
            number, answer = json.loads(message)
            if waiting := self._waiting.get(number):
                waiting.put(answer)


def answer_calls(
    channel: Any, actions: Mapping[str, Callable[..., Any]], on_close: Callable[[], None] = lambda: None
) -> None:
    """Each call gets a thread, since one may wait for hours while others go by."""

    def answer(number: int, action: str, arguments: list[Any]) -> None:
        outcome: dict[str, Any]
        try:
            outcome = {"result": actions[action](*arguments)}
        except Refusal as refusal:
            outcome = {"refusal": str(refusal)}
        except OSError as error:
            outcome = {"os_error": [error.errno, error.strerror or str(error)]}
        except Exception as error:
            fault = error if isinstance(error, Unmeasured) else Unmeasured.internal(error)
            outcome = {"unmeasured": [fault.cause, fault.detail, fault.failure_class, fault.retries]}
        with suppress(OSError):  # the caller is gone
            channel.send(json.dumps([number, outcome]))

    def receive(message: str) -> None:
        if message == _CLOSED:
            on_close()
        else:
            threading.Thread(target=answer, args=json.loads(message), daemon=True).start()

    channel.setcallback(receive, endmarker=_CLOSED)
