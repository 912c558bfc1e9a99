"""Scripted models behind a real OpenAI-compatible server on loopback. They stand in for models in tests only."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EFFORT = {"low": 1, "medium": 3, "high": 9}
LEVELS = {level: {"reasoning_effort": level} for level in EFFORT}
_CHECK_PROMPTS = ("Reply with the one word", "The code word is", "How many whole numbers", "Use the tool to find")


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    """Each a name and its arguments: an object, or a string that is sent as it is."""
    finish: str = "stop"
    reasoning: str = ""
    reasoning_field: str = "reasoning_content"
    usage: dict | bool = True
    model: str | None = None
    seconds: float = 0


@dataclass
class Raw:
    body: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    stall: float = 0
    """After the body, with the connection open."""
    chunk: int = 2**30
    pause: float = 0
    """After each chunk of so many bytes."""


def events(*payloads):
    return "".join(f"data: {p if isinstance(p, str) else json.dumps(p)}\n\n" for p in payloads)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def text_of(request):
    return "\n".join(str(message.get("content") or "") for message in request["messages"])


def is_check(request):
    return any(prompt in text_of(request) for prompt in _CHECK_PROMPTS)


def well_behaved(request):
    """What a sound model and server answer to the compatibility check."""
    if request["messages"][-1]["role"] == "tool":
        return Say(f"There are {request['messages'][-1]['content']}.")
    if request.get("tools"):
        return Say(calls=[("stock_level", {"sku": "AB-12"})])
    thoughts = "Let me think it through. " * EFFORT.get(request.get("reasoning_effort"), 0)
    return Say("juniper" if "code word" in text_of(request) else "ready", reasoning=thoughts)


class ScriptedServer:
    def __init__(self):
        self.models, self.checks = {}, {}
        self.documents = {}
        """What it answers beside the chat, by path: a document, or a function of the request."""
        self.requests, self.headers = [], []
        self.in_flight = self.most_in_flight = 0
        self._lock = threading.Lock()
        self.port = 0
        self.listen()
        self.url = f"http://127.0.0.1:{self.port}/v1"

    def listen(self):
        """After `close`, on the same port again."""
        self._http = ThreadingHTTPServer(("127.0.0.1", self.port), self._handler())
        self.port = self._http.server_port
        threading.Thread(target=self._http.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def add(self, name, script, check=well_behaved, **entry):
        """`script` is a reply, or makes one from the request. Returns the model's entry in the matrix."""
        self.models[name], self.checks[name] = script, check
        return {"base_url": self.url, "model": name, **entry}

    def asked(self, name=None):
        """The requests for cases, without those of the compatibility check."""
        return [request for request in self.requests if not is_check(request) and name in (None, request["model"])]

    def _answer(self, request):
        script = (self.checks if is_check(request) else self.models)[request["model"]]
        answer = script(request) if callable(script) else script
        return _streamed(Say(answer) if isinstance(answer, str) else answer, request)

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self._document(None)

            def _document(self, request):
                known = {"/v1/models": {"data": [{"id": name} for name in server.models]}, **server.documents}
                found = known.get(self.path.partition("?")[0], error(404, "no such path"))
                found = found(request) if callable(found) else found
                self._send(found if isinstance(found, Raw) else Raw(json.dumps(found), headers=_JSON))

            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if not self.path.endswith("/chat/completions"):
                    self._document(request)
                    return
                with server._lock:
                    server.requests.append(request)
                    server.headers.append({name.title(): value for name, value in self.headers.items()})
                    server.in_flight += 1
                    server.most_in_flight = max(server.most_in_flight, server.in_flight)
                try:
                    answer = server._answer(request)
                finally:
                    with server._lock:
                        server.in_flight -= 1
                self._send(answer)

            def _send(self, raw):
                with suppress(OSError):
                    self.send_response(raw.status)
                    for name, value in {"Content-Type": "text/event-stream", **raw.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    for at in range(0, len(body := raw.body.encode()), raw.chunk):
                        self.wfile.write(body[at : at + raw.chunk])
                        time.sleep(raw.pause)
                    time.sleep(raw.stall)

            def log_message(self, *arguments):
                pass

        return Handler


_JSON = {"Content-Type": "application/json"}


def error(status, message, **headers):
    return Raw(json.dumps({"error": {"message": message}}), status, {**_JSON, **headers})


def _streamed(say, request):
    if isinstance(say, Raw):
        return say
    time.sleep(say.seconds)
    if not request.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", "content": say.text}, "finish_reason": say.finish}
        return Raw(json.dumps({"id": "1", "model": request["model"], "choices": [choice]}), headers=_JSON)
    middle = len(say.text) // 2
    parts = [delta(role="assistant", content=None), delta(**{say.reasoning_field: say.reasoning})]
    parts += [delta(content=say.text[:middle]), delta(content=say.text[middle:])]
    for index, (name, arguments) in enumerate(say.calls):
        function = {"name": name, "arguments": arguments}
        parts.append(
            delta(tool_calls=[{"index": index, "id": f"c{len(request['messages'])}-{index}", "function": function}])
        )
    parts.append(delta(say.finish))
    if say.usage:
        written = len(say.text + say.reasoning + json.dumps(say.calls)) // 4 + 1
        written = request.get("max_tokens", written) if say.finish == "length" else written
        read = len(text_of(request)) // 4 + 1 + 40 * len(request.get("tools", []))
        usage = {"prompt_tokens": read, "completion_tokens": written}
        parts.append({"choices": [], "usage": usage | (say.usage if isinstance(say.usage, dict) else {})})
    return Raw(events(*({**part, "model": say.model or request["model"]} for part in parts), "[DONE]"))
