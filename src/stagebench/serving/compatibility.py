"""Before scoring: is this set-up measuring the model that the entry describes?"""

import json
import re
from collections.abc import Callable
from itertools import combinations, cycle, islice
from typing import Any

from stagebench.causes import Cause
from stagebench.configuration.families import FAMILIES
from stagebench.errors import Unmeasured
from stagebench.records.manifest import Check, CheckName, Compatibility
from stagebench.records.reply import CONTROL_TOKEN, Reply, Request
from stagebench.serving.client import GREETING, Client
from stagebench.serving.discovery import LLAMA_SWAP
from stagebench.serving.endpoint import HttpClientError

_PUZZLE = "How many whole numbers from 1 to 600 are divisible by 4 or by 6, but not by 9? Reply with the number only."
_CODE_WORD = "juniper"
_FILLER = ("water", "house", "green", "table", "night", "river", "paper", "stone", "light", "small", "bread")
_TOOL = {
    "type": "function",
    "function": {
        "name": "stock_level",
        "description": "The number of units of a product in stock.",
        "parameters": {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]},
    },
}
# Ours to offer. A server that refuses one of them measures the model no worse.
_OPTIONAL_FIELDS = ("seed", "stream_options")
_BUDGETS = sorted({family.budget for family in FAMILIES.values()})
_THINKING = re.compile(r"think|reasoning|chat_template_kwargs")
_BELOW_THINKING_BUDGET = re.compile(r"max_(completion_)?tokens.{0,80}budget|budget.{0,80}max_(completion_)?tokens")
_NO_TOOLS = re.compile(r"tool|function.call", re.I)
_FAILED = "the request failed: "
_LASTING = re.compile("|".join(["HTTP 4", *(f"{cause}:" for cause in Cause if cause.blame == "limit")]))
_NAME_ENDINGS = re.compile(r"(\.gguf|:latest|:free|-latest|[-@]\d{4}-?\d\d-?\d\d|-\d{4})$")


def check_compatibility(
    client: Client, longest_prompt: int, known: Compatibility | None = None, *, patient: bool = False
) -> Compatibility:
    """`longest_prompt` is in characters. Raises Unmeasured, and finds nothing, if the model is out of reach.

    What is `known` from earlier in the run stands. For a `patient` caller, any fault that may pass is raised.
    """
    checker = _Checker(client, longest_prompt, patient=patient and known is None)
    return checker.complete(known) if known else checker.run()


def unanswered(known: Compatibility | None) -> list[CheckName]:
    """The checks that failed for want of a reply, and not for anything that a reply or a refusal showed."""
    checks = known.checks if known else []
    return [c.name for c in checks if c.detail.startswith(_FAILED) and not _LASTING.match(c.detail, len(_FAILED))]


def same_model(asked: str, answered: str) -> bool:
    def plain(name: str) -> str:
        return _NAME_ENDINGS.sub("", name.lower().rsplit("/", 1)[-1])

    def words(name: str) -> set[str]:
        return set(re.findall(r"[a-z\d]+(?:\.\d+[a-z]*)?", plain(name)))

    # llama-server answers with its file's name, which says more than the model's: its quantization, for one.
    is_file = answered.lower().endswith(".gguf")
    return plain(asked) == plain(answered) or (is_file and bool(words(asked)) and words(asked) <= words(answered))


class _Checker:
    def __init__(self, client: Client, longest_prompt: int, *, patient: bool) -> None:
        self._client = client
        self._patient = patient
        self._longest_prompt = longest_prompt
        self._ladder = client.model.ladder
        self._replies: list[Reply] = []
        self._budgets = list(_BUDGETS)

    def run(self) -> Compatibility:
        checks = self._checks(self._greet())
        self._learn(checks=[self._result(name, check) for name, check in checks.items()])
        return self._client.compatibility

    def complete(self, known: Compatibility) -> Compatibility:
        """A check that got no reply is made again."""
        self._client.compatibility = known
        if names := unanswered(known):
            checks = self._checks(self._greet())
            self._learn(checks=[self._result(c.name, checks[c.name]) if c.name in names else c for c in known.checks])
        # A run of the first release does not say whether a failed check of tools was the server's doing.
        known = self._client.compatibility
        if known.drops_tools is None and any(check.name == "tools" and not check.passed for check in known.checks):
            self._result("tools", self._tools)
        return self._client.compatibility

    def _checks(self, greeting: Reply) -> dict[CheckName, Callable[[], tuple[bool, str]]]:
        return {
            "model": lambda: self._model(greeting),
            "sampling": self._sampling,
            "prompt": lambda: self._prompt(greeting),
            "levels": self._levels,
            "tools": self._tools,
            "leaks": self._leaks,
        }

    def _result(self, name: CheckName, check: Callable[[], tuple[bool, str]]) -> Check:
        """A fault is a finding only if it comes twice, and the server answers a greeting after each."""
        for _ in range(2):
            try:
                passed, detail = check()
                return Check(name=name, passed=passed, detail=detail)
            except (HttpClientError, Unmeasured) as error:
                fault = error
                if isinstance(fault, Unmeasured) and fault.cause.blame == "limit":
                    break
                self._greet()
        explained = name == "tools" and _NO_TOOLS.search(str(fault))  # llama.cpp refuses tools with HTTP 500
        if self._patient and isinstance(fault, Unmeasured) and fault.cause.may_pass and not explained:
            raise fault
        return Check(name=name, passed=False, detail=f"{_FAILED}{fault}")

    def _learn(self, **findings: Any) -> None:
        self._client.compatibility = self._client.compatibility.model_copy(update=findings)

    def _request(self, text: str, level: str | None = None, **fields: Any) -> Request:
        messages = [{"role": "user", "content": text}]
        values = {"messages": messages, "level": level or self._ladder[0], "seed": self._client.model.seed, **fields}
        return Request(budget=self._budgets[0], **values)

    def _send(self, request: Request) -> Reply:
        """With a family's real budget, and the next one up if the model's thinking alone is allowed more."""
        while True:
            try:
                self._replies.append(self._client.send(request.model_copy(update={"budget": self._budgets[0]})))
                return self._replies[-1]
            except HttpClientError as rejected:
                if not _BELOW_THINKING_BUDGET.search(rejected.words):
                    raise
                if len(self._budgets) == 1:
                    raise Unmeasured(Cause.REJECTED, f"its budget for thinking is too large: {rejected}") from None
                del self._budgets[0]

    def _greet(self) -> Reply:
        """Drops, one at a time, the fields that the server refuses."""
        request, blameless = self._request(GREETING), None
        while True:
            try:
                reply = self._send(request)
                break
            except HttpClientError as rejected:
                known = self._client.compatibility
                fields = [key for key in self._client.body(request) if key not in ("model", "messages")]
                named = [key for key in fields if re.search(rf"\b{re.escape(key)}\b", rejected.words)]
                named.sort(
                    key=lambda key: bool(_THINKING.search(key))
                )  # "no temperature with thinking" costs the first
                if rejected.status not in (400, 422):
                    raise Unmeasured(Cause.REJECTED, f"the server refused the request: {rejected}") from None
                if known.limit_field == "max_tokens" and "max_completion_tokens" in rejected.words:
                    self._learn(limit_field="max_completion_tokens")
                elif fields:
                    blameless = None if named else known
                    self._learn(refused_fields=[*known.refused_fields, *(named[:1] or fields)])
                else:
                    raise Unmeasured(Cause.REJECTED, f"the server refused the request: {rejected}") from None
        if blameless:  # the refusal named no field, so it may have been a passing one
            bare, self._client.compatibility = self._client.compatibility, blameless
            try:
                return self._send(request)
            except HttpClientError:
                self._client.compatibility = bare
        return reply

    def _model(self, greeting: Reply) -> tuple[bool, str]:
        asked, answered = self._client.name, greeting.answered_by
        if answered is None:
            return True, "the server answered, without naming the model"
        served = self._client.served
        # llama-swap refuses a name that it does not know, and the program that it starts has a name of its own.
        if same_model(asked, answered) or served.server == LLAMA_SWAP or asked in served.aliases:
            return True, f"{answered} answered"
        return False, f'"{asked}" was asked for, and "{answered}" answered; if that is right, give it as model'

    def _sampling(self) -> tuple[bool, str]:
        refused = self._client.compatibility.refused_fields
        words = f"the server refuses {', '.join(refused)}, which is left out" if refused else "every field was accepted"
        return not set(refused) - set(_OPTIONAL_FIELDS), words

    def _prompt(self, greeting: Reply) -> tuple[bool, str]:
        client = self._client
        if client.llama_cpp and client.retrying(lambda: client.count_tokens(client.body(self._request(GREETING))), []):
            return True, "each prompt is counted first, and compared with what the server read"
        words = max(self._longest_prompt // 3, 200)
        if client.context:
            words = min(words, client.context // 2)
        filler = " ".join(islice(cycle(_FILLER), words))
        text = f"The code word is {_CODE_WORD}.\n\n{filler}\n\nWhat is the code word? Reply with that word only."
        try:
            reply = self._send(self._request(text))
        except HttpClientError as rejected:
            return True, f"a prompt of {words} words is refused, not cut: {rejected!s:.200}"
        short, long = greeting.usage.prompt_tokens, reply.usage.prompt_tokens
        if short and long and long > short:
            if long >= words:
                return True, f"a prompt of {words} words was read as {long} tokens"
            self._learn(cuts_at_tokens=long)
            return False, f"a prompt of {words} words was read as only {long} tokens"
        if _CODE_WORD in reply.text.lower():
            return True, f"the model recalled the start of a prompt of {words} words"
        return (
            False,
            "the server gives no usable count of prompt tokens, and the start of a long prompt was not recalled",
        )

    def _levels(self) -> tuple[bool, str]:
        if len(self._ladder) == 1:
            return True, "it has one level"
        if self._client.llama_cpp:
            bodies = {level: self._client.body(self._request(_PUZZLE, level)) for level in self._ladder}
            effects: dict[str, Any] = {
                level: (
                    self._client.retrying(lambda body=body: self._client.rendered(body), []),  # type: ignore[misc]
                    body.get("thinking_budget_tokens"),
                )
                for level, body in bodies.items()
            }
            return self._distinct(effects, "give the model the same prompt and the same budget for thoughts")
        replies = {level: self._send(self._request(_PUZZLE, level)) for level in self._ladder}
        thought = {level: _effort(reply) for level, reply in replies.items()}
        effects = {
            level: (reply.usage.prompt_tokens, thought[level], reply.reasoning) for level, reply in replies.items()
        }
        lowest, highest = self._ladder[0], self._ladder[-1]
        if effects[lowest][0] == effects[highest][0] and thought[highest] <= 1.2 * thought[lowest]:
            return False, f"{highest} thought no more than {lowest}: {thought[highest]} against {thought[lowest]}"
        return self._distinct(effects, "gave the same reply to the same question")

    def _distinct(self, effects: dict[str, Any], sameness: str) -> tuple[bool, str]:
        for first, second in combinations(effects, 2):
            if effects[first] == effects[second]:
                return False, f"the levels {first} and {second} {sameness}"
        return True, "each level has an effect of its own"

    def _tools(self) -> tuple[bool, str]:
        request = self._request("Use the tool to find the stock of product AB-12, then tell me.", tools=[_TOOL])
        client = self._client
        self._learn(drops_tools=False)
        if client.llama_cpp and "stock_level" not in client.retrying(lambda: client.rendered(client.body(request)), []):
            return self._dropped("its chat template has no place for tools, so the server drops them")
        try:
            reply = self._send(request)
        except HttpClientError as rejected:
            if _NO_TOOLS.search(rejected.words):
                return self._dropped(f"the server refuses tools: {rejected}")
            raise
        read = None if reply.tool_calls or client.llama_cpp else reply.usage.prompt_tokens
        if read and self._send(request.model_copy(update={"tools": []})).usage.prompt_tokens == read:
            return self._dropped("its prompt is no longer with tools than without, so the server drops them")
        if not reply.tool_calls or reply.tool_calls[0].name != "stock_level":
            return False, "it was told to call a tool, and no call arrived"
        try:
            json.loads(reply.tool_calls[0].arguments)
        except ValueError:
            return False, "a call arrived whose arguments are not JSON"
        results = [call.result("731 units") for call in reply.tool_calls]
        answer = self._send(request.model_copy(update={"messages": [*request.messages, reply.message(), *results]}))
        if "731" not in answer.text:
            return False, "the tool's result did not reach the answer"
        return True, "a call and its result made the round trip"

    def _dropped(self, detail: str) -> tuple[bool, str]:
        self._learn(drops_tools=True)
        return False, detail

    def _leaks(self) -> tuple[bool, str]:
        tokens = sorted({token for reply in self._replies for token in CONTROL_TOKEN.findall(reply.text)})
        self._learn(leaked_tokens=tokens)
        if tokens:
            return False, f"control tokens reach the answer: {' '.join(tokens):.200}"
        if any(re.search("</?think>", reply.text) for reply in self._replies):
            return False, "reasoning reaches the answer inside think tags"
        return True, "answers hold no reasoning and no control token"


def _effort(reply: Reply) -> int:
    """Roughly in tokens, from whichever sign of thought the server gives."""
    usage = reply.usage
    return max(usage.reasoning_tokens or 0, usage.completion_tokens or 0, len(reply.reasoning + reply.text) // 4)
