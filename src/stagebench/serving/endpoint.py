"""One try at one request to an OpenAI-compatible server."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

from stagebench.configuration.matrix import Model
from stagebench.errors import Unmeasured
from stagebench.records.reply import Reply
from stagebench.serving.stream import Assembly, TransportFault, event_data

_RETRIED_STATUSES = (408, 409, 425, 429)


class Rejected(Exception):
    """The server understood the request and refused it."""

    def __init__(self, status: int, words: str) -> None:
        super().__init__(f"HTTP {status}: {words}")
        self.status, self.words = status, words


class Endpoint:
    def __init__(self, url: str, model: Model) -> None:
        import openai  # it takes a second, which a model's load can hide

        self._model = model
        self._key = model.api_key()
        self._root = url.removesuffix("/v1")
        self._client = openai.OpenAI(
            base_url=url,
            # Given even when there is none, so that no key, and no account, is picked up from the environment.
            api_key=self._key or "none",
            default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
            max_retries=0,
            timeout=openai.Timeout(min(model.idle_seconds, model.total_seconds), connect=10),
            # llama-server drops a connection after a stream, so a kept one would fail the next request.
            http_client=openai.DefaultHttpxClient(
                trust_env=model.hosted, follow_redirects=False, headers={"Connection": "close"}
            ),
        )

    def close(self) -> None:
        self._client.close()

    def complete(self, body: dict[str, Any], max_tokens: int) -> Reply:
        assembly, started = Assembly(), time.monotonic()
        create = self._client.chat.completions.with_streaming_response.create
        with self._translated(), create(model="", messages=[], stream=True, extra_body=body) as response:
            if "json" in response.headers.get("content-type", ""):
                assembly.take(response.read())
                return assembly.reply(max_tokens)
            heard = time.monotonic()
            for data in event_data(response.iter_bytes()):
                now = time.monotonic()
                if now - started > self._model.total_seconds:
                    raise Unmeasured(
                        "deadline", f"the reply passed total_seconds, {self._model.total_seconds:g}", "limit"
                    )
                if data is not None:
                    assembly.take(data)
                    heard = now
                    if data == b"[DONE]":
                        break  # whatever becomes of the connection now, the reply is whole
                elif now - heard > self._model.idle_seconds:
                    raise self._idle()  # keep-alive comments are no progress
            return assembly.reply(max_tokens)

    def fetch(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """A JSON document from beside the chat endpoint: `models`, or one of llama.cpp's own such as `/props`."""
        url = self._root + path if path.startswith("/") else path
        options: Any = {"timeout": 60 if body else 10}
        with self._translated():
            if body is None:
                answer = self._client.get(url, cast_to=object, options=options)
            else:
                answer = self._client.post(url, cast_to=object, body=body, options=options)
        return answer if isinstance(answer, dict) else {}

    def _idle(self) -> TransportFault:
        return TransportFault("idle", f"the server sent nothing for {self._model.idle_seconds:g} s")

    def _without_key(self, text: str) -> str:
        text = text.replace(self._key, "[key]") if self._key else text
        return text.encode(errors="replace").decode()[:600]

    @contextmanager
    def _translated(self) -> Iterator[None]:
        import openai

        try:
            yield
        except TransportFault as fault:
            raise TransportFault(fault.cause, self._without_key(fault.detail)) from None
        except openai.APIStatusError as error:
            words = self._without_key(error.body if isinstance(error.body, str) else json.dumps(error.body))
            if error.status_code < 500 and error.status_code not in _RETRIED_STATUSES:
                raise Rejected(error.status_code, words) from None
            wait = _retry_after(error.response.headers.get("retry-after", ""))
            raise TransportFault(f"http_{error.status_code}", words, wait) from None
        except Unmeasured:
            raise
        except Exception as error:  # while a stream is read, the HTTP library's own errors come through unwrapped
            cause = error.__cause__ if isinstance(error, openai.APIConnectionError) and error.__cause__ else error
            if type(cause).__name__ == "ReadTimeout":
                raise self._idle() from None
            raise TransportFault("connection", self._without_key(f"{type(cause).__name__}: {cause}")) from None


def _retry_after(header: str) -> float | None:
    with suppress(ValueError):
        return max(0, seconds) if math.isfinite(seconds := float(header)) else None
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
