"""An attempt's requests and replies. A reply is on disk before it is used, and is never asked for twice."""

import json
import threading
from collections import Counter
from collections.abc import Callable

from pydantic import ValidationError

from stagebench.causes import Cause
from stagebench.errors import Unmeasured
from stagebench.records.reply import Reply, Request, Usage
from stagebench.store.layout import RunStore

Ask = Callable[[Request], Reply]


def reply_path(lane: str, number: int) -> str:
    return f"replies/{lane}-{number}.json"


class Journal:
    def __init__(self, store: RunStore, folder: str, ask: Ask | None = None) -> None:
        self._store, self.folder, self.ask_model = store, folder, ask
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()
        self.replies: list[Reply] = []
        self.replayed = False

    def ask(self, request: Request, lane: str = "reply") -> Reply:
        """Requests that run at once take a lane each, so that their order in a lane is the same every time."""
        with self._lock:
            self._counts[lane] += 1
            path = reply_path(lane, self._counts[lane])
        if (saved := self.read(path)) is None:
            reply = self._fresh(request, path)
            self._store.write(f"{self.folder}/{path}", reply.model_dump_json(), True)
        else:
            self.replayed = True
            try:
                reply = Reply.model_validate(json.loads(saved))
            except (ValueError, ValidationError):
                raise Unmeasured(
                    Cause.DAMAGED_REPLY, f"{self.folder}/{path} is damaged; remove it to ask again"
                ) from None
        self.replies.append(reply)
        return reply

    def recall(self) -> None:
        """Reads back every saved reply, for work that is finished and will not ask for them again."""
        while self._next_is_saved():
            self.ask(Request(messages=[], level="", seed=0, budget=0))

    def _next_is_saved(self) -> bool:
        while self.read(f"replies/reply-{self._counts['reply'] + 1}-context-full.txt") is not None:
            self._counts["reply"] += 1
        return self.read(reply_path("reply", self._counts["reply"] + 1)) is not None

    def within(self, name: str) -> "Journal":
        """For one part of the attempt. Its replies count as the attempt's."""
        part = Journal(self._store, f"{self.folder}/{name}", self.ask_model)
        part.replies = self.replies
        return part

    def _fresh(self, request: Request, path: str) -> Reply:
        """A context that fills in mid-conversation is part of the result, so it is saved like a reply."""
        note = path.replace(".json", "-context-full.txt")
        if request.continues and (detail := self.read(note)):
            raise Unmeasured(Cause.CONTEXT, detail)
        try:
            assert self.ask_model
            return self.ask_model(request.model_copy(update={"saved_as": f"{self.folder}/{path}"}))
        except Unmeasured as fault:
            if request.continues and fault.cause == Cause.CONTEXT:
                self.write(note, fault.detail)
            raise

    def read(self, name: str) -> str | None:
        return self._store.read(f"{self.folder}/{name}")

    def write(self, name: str, text: str, durable: bool = False) -> None:
        self._store.write(f"{self.folder}/{name}", text, durable)

    def usage(self) -> Usage:
        """Of all its replies together."""
        usages = [reply.usage for reply in self.replies]
        if len(usages) <= 1:
            return usages[0] if usages else Usage()

        def total(values: list[float | None]) -> float | None:
            return None if None in values else round(sum(filter(None, values)), 3)

        summed = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "generation_seconds")
        totals = {name: total([getattr(usage, name) for usage in usages]) for name in summed}
        timed = [
            (u.completion_tokens, u.tokens_per_second) for u in usages if u.completion_tokens and u.tokens_per_second
        ]
        writing = sum(tokens / speed for tokens, speed in timed)
        return Usage(
            **totals,
            first_token_seconds=usages[0].first_token_seconds,
            tokens_per_second=round(sum(tokens for tokens, _ in timed) / writing, 1) if writing else None,
            max_tokens=usages[0].max_tokens,
            finish_reason=usages[-1].finish_reason,
            retries=[retry for usage in usages for retry in usage.retries],
            memory=usages[-1].memory,
        )
