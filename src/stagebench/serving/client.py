"""The request path: the same for the compatibility check and for every case."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, stop_any, wait_exponential

from stagebench.causes import Cause
from stagebench.configuration.matrix import Model
from stagebench.errors import Unmeasured
from stagebench.records.manifest import Compatibility
from stagebench.records.reply import REASONING_FIELDS, Reply, Request
from stagebench.serving.discovery import OLLAMA, ServedModel
from stagebench.serving.endpoint import Endpoint, HttpClientError
from stagebench.serving.stream import TransportFault

T = TypeVar("T")

# Sent to llama.cpp under the entry's own, because its defaults, and a GGUF file's, would otherwise apply unseen.
_NEUTRAL_SAMPLING = {
    "temperature": 0.8, "top_k": 0, "top_p": 1.0, "min_p": 0.0, "typical_p": 1.0, "repeat_penalty": 1.0,
    "presence_penalty": 0.0, "frequency_penalty": 0.0, "xtc_probability": 0.0, "mirostat": 0,
}  # fmt: skip
_OVERFLOW = re.compile(r"context[ _](size|length|window)|maximum context|prompt is too long|max_model_len", re.I)
_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unknown|unrecognized|not (allowed|permitted)|extra", re.I)
_ECHOED_FIELDS = (*REASONING_FIELDS, "reasoning_details")
_LONGEST_WAIT = 600
GREETING, _GREETING_TOKENS = "Reply with the one word: ready", 16


def _wait(state: RetryCallState) -> float:
    asked = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
    return wait_exponential(multiplier=0.25, exp_base=4, max=60)(state) if asked is None else float(asked)


def _characters(request: Request) -> int:
    return len(json.dumps([request.messages, request.tools], ensure_ascii=False))


def _words(request: Request) -> int:
    """No tokenizer makes fewer tokens of a prompt than it has words."""
    return sum(len(str(message.get("content") or "").split()) for message in request.messages)


class Client:
    def __init__(self, model: Model, name: str, connect: Callable[[], Endpoint]) -> None:
        """`connect` is called before every try, and may start a server again."""
        self.model = model
        self.name = name
        self.connect = connect
        self.served = ServedModel()
        self.context = model.context
        self.compatibility = Compatibility()
        self._unwanted: set[str] = set()
        """Fields in which this server sends reasoning, and refuses to take it back."""

    @property
    def llama_cpp(self) -> bool:
        return self.served.llama_root is not None

    def ask(self, request: Request) -> Reply:
        if request.tools and self.compatibility.drops_tools:
            raise Unmeasured(Cause.NO_TOOLS, "this case needs tools, and the server does not show them to the model")
        try:
            reply = self.send(request)
        except HttpClientError as rejected:
            if _OVERFLOW.search(rejected.words):
                words = f"the server has no room for this request: {rejected}"
                raise self._no_room(request, self.context or _context_in(rejected.words), words) from None
            raise Unmeasured(Cause.REJECTED, f"the server refused the request: {rejected}") from None
        self._refuse_early_stop(request, reply)
        return reply

    def send(self, request: Request) -> Reply:
        retries: list[str] = []
        body = self.body(request)
        exact = self.retrying(lambda: self.count_tokens(body), retries) if self.llama_cpp else None
        limit = self._output_limit(request, exact)
        try:
            reply = self._complete(body, limit, retries)
        except HttpClientError as rejected:
            if unwanted := _refused_reasoning(body, rejected.words):
                self._unwanted |= unwanted
                return self.send(request)
            room = None if exact else self._room(request, body, rejected.words)
            if room is None or not 0 < room < limit:
                raise
            retries.append(f"context: the server has room for {room} tokens, not {limit}")
            reply = self._complete(body, room, retries)
        self._refuse_cut_prompt(request, reply.usage.prompt_tokens, exact)
        used = (reply.usage.prompt_tokens or 0) + (reply.usage.completion_tokens or 0)
        if self.served.server == OLLAMA and self.served.context:
            self._refuse_forgetting(request, body, reply, used, self.served.context)
        filled = reply.usage.finish_reason == "length" and self.context is not None and used >= self.context - 2
        return reply.model_copy(update={"filled_context": filled})

    def body(self, request: Request) -> dict[str, Any]:
        fields = {"seed": request.seed, "stream_options": {"include_usage": True}}
        if self.llama_cpp:
            fields |= {**_NEUTRAL_SAMPLING, "cache_prompt": request.continues or self.model.choose.reuse_prefix}
        fields |= self.model.request_fields(request.level)
        fields = {key: value for key, value in fields.items() if key not in self.compatibility.refused_fields}
        optional = {"tools": request.tools, "response_format": request.response_format}
        fields |= {key: value for key, value in optional.items() if value}
        messages = [{key: value for key, value in m.items() if key not in self._unwanted} for m in request.messages]
        return {"model": self.name, "messages": messages, **fields}

    def rendered(self, body: dict[str, Any]) -> str:
        return str(self.connect().fetch(f"{self.served.llama_root}/apply-template", body).get("prompt", ""))

    def count_tokens(self, body: dict[str, Any]) -> int | None:
        try:
            asked = {"model": self.name, "content": self.rendered(body), "add_special": True, "parse_special": True}
            return len(self.connect().fetch(f"{self.served.llama_root}/tokenize", asked).get("tokens", [])) or None
        except HttpClientError:
            return None

    def retrying(self, action: Callable[[], T], retries: list[str]) -> T:
        """Only a transport fault is tried again. Each retry is added to `retries`."""
        try:
            return Retrying(
                retry=retry_if_exception_type(TransportFault),
                stop=stop_after_attempt(self.model.retries + 1) | stop_any(lambda state: _wait(state) > _LONGEST_WAIT),  # type: ignore[arg-type]
                wait=_wait,
                before_sleep=lambda state: retries.append(str(state.outcome and state.outcome.exception())),
                reraise=True,
            )(action)
        except TransportFault as fault:
            raise Unmeasured(fault.cause, fault.detail, retries, fault.retry_after) from None

    def _complete(self, body: dict[str, Any], limit: int, retries: list[str]) -> Reply:
        body = {**body, self.compatibility.limit_field: limit}
        reply = self.retrying(lambda: self.connect().complete(body, limit), retries)
        return reply.model_copy(
            update={
                "usage": reply.usage.model_copy(update={"retries": retries}),
                "sent": {key: value for key, value in body.items() if key not in ("messages", "tools")},
                "leaked_tokens": [token for token in self.compatibility.leaked_tokens if token in reply.text],
            }
        )

    def is_answering(self) -> bool:
        """One try at a short request, which tells an outage from a fault that one prompt causes."""
        request = Request(
            messages=[{"role": "user", "content": GREETING}], level=self.model.ladder[0], seed=0, budget=0
        )
        body = {**self.body(request), self.compatibility.limit_field: _GREETING_TOKENS}
        try:
            self.connect().complete(body, _GREETING_TOKENS)
        except HttpClientError:
            return True
        except (TransportFault, Unmeasured):
            return False
        return True

    def count_by_asking(self, body: dict[str, Any]) -> int | None:
        """The prompt's tokens, from a reply of one token."""
        return self._complete(body, 1, []).usage.prompt_tokens

    def _budget(self, request: Request) -> int:
        return min(request.budget, self.model.max_tokens or request.budget)

    def _no_room(self, request: Request, context: int | None, words: str) -> Unmeasured:
        """A model can fail by outgrowing its context in a tool loop, but not one that its server has cut down."""
        cut_down = not self.model.local and context is not None and context < (self.model.context or request.budget)
        return Unmeasured(Cause.SERVER_CONTEXT if cut_down and request.continues else Cause.CONTEXT, words)

    def _output_limit(self, request: Request, exact: int | None) -> int:
        if self.context is None:
            return self._budget(request)
        # With no count, guess low: a limit that is too high is refused and put right, but one too low cuts a reply.
        size = exact or max(_characters(request) // 5, _words(request))
        if size >= self.context:
            tokens = f"{size} tokens" if exact else f"about {size} tokens or more"
            words = f"the prompt has {tokens}, and the context holds {self.context}"
            raise self._no_room(request, self.context, words)
        return min(self._budget(request), self.context - size)

    def _room(self, request: Request, body: dict[str, Any], refusal: str) -> int | None:
        """vLLM and OpenAI refuse an output limit that overruns the context, and most often give the figures."""
        if not (_OVERFLOW.search(refusal) and (context := _context_in(refusal) or self.context)):
            return None
        # vLLM's "at least N" is the context, plus one, less the limit that was asked for.
        told = re.search(r"(at least )?(\d+) (?:in the messages|in your prompt|input tokens|of text input)", refusal)
        size = int(told[2]) if told and not told[1] else self.count_by_asking(body)
        return context - (size or _characters(request) // 3)

    def _refuse_cut_prompt(self, request: Request, read: int | None, exact: int | None) -> None:
        if not read:
            return
        cuts_at = self.compatibility.cuts_at_tokens
        known_to_cut = cuts_at is not None and (read >= 0.98 * cuts_at or read < _words(request))
        if read < exact - 2 if exact else known_to_cut:
            raise self._no_room(request, read, f"the server cut the prompt to {read} tokens")

    def _refuse_forgetting(self, request: Request, body: dict[str, Any], reply: Reply, used: int, context: int) -> None:
        """Ollama makes room without a word: it drops the oldest messages, and later the start of what is left."""
        if used > context:
            words = f"the prompt and the reply took {used} tokens, and the server keeps only {context} of them"
            raise self._no_room(request, context, words)
        if request.continues and _characters(request) > context:
            messages = list(body["messages"])
            first = next(number for number, message in enumerate(messages) if message["role"] != "system")
            messages[first] = {**messages[first], "content": f"One more line.\n{messages[first].get('content')}"}
            if self.count_by_asking({**body, "messages": messages}) == reply.usage.prompt_tokens:
                words = f"the server dropped the start of the conversation, to fit its context of {context} tokens"
                raise self._no_room(request, context, words)

    def _refuse_early_stop(self, request: Request, reply: Reply) -> None:
        """A reply is the model's failure for its length only if it had the room that it was promised."""
        usage, budget = reply.usage, self._budget(request)
        if usage.finish_reason != "length" or (written := usage.completion_tokens) is None:
            return
        unasked = written < 0.9 * (usage.max_tokens or 0) and not reply.filled_context
        if unasked or written < budget / 2:
            used = (usage.prompt_tokens or 0) + written
            words = f"the reply was stopped at {written} of its {budget} tokens, with {used} in the server's context"
            raise self._no_room(request, used if unasked else self.context, words)


def _context_in(refusal: str) -> int | None:
    found = re.search(r"context length is (?:only )?(\d+)", refusal)
    return int(found[1]) if found else None


def _refused_reasoning(body: dict[str, Any], refusal: str) -> set[str]:
    sent = {key for message in body["messages"] for key in _ECHOED_FIELDS if key in message}
    return {key for key in sent if re.search(rf"\b{key}\b", refusal) and _UNKNOWN_FIELD.search(refusal)}
