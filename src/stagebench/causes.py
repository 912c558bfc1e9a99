"""Why an attempt failed or went unmeasured, and whose fault that is."""

import re
from enum import StrEnum
from typing import Literal, Self

FailureClass = Literal["model", "instrument", "format", "limit", "transport"]


class Cause(StrEnum):
    """The values are stored in runs, so none is ever renamed."""

    blame: FailureClass

    def __new__(cls, value: str, blame: FailureClass = "transport") -> Self:
        member = str.__new__(cls, value)
        member._value_, member._name_, member.blame = value, value.upper(), blame
        return member

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """Each HTTP status is a cause of its own, such as http_503."""
        return cls._new_member_(cls, value) if re.fullmatch(r"http_\d+", str(value)) else None  # type: ignore[attr-defined]

    @property
    def may_pass(self) -> bool:
        """Whether the same request to the same server could do better later."""
        return self.blame == "transport" and self not in (Cause.REJECTED, Cause.QUOTA, Cause.FILTERED)

    TESTS_FAILED = "tests_failed", "model"
    TESTS_MISSING = "tests_missing", "model"
    BUILD_FAILED = "build_failed", "model"
    COMMAND_FAILED = "command_failed", "model"
    CHECK_FAILED = "check_failed", "model"
    CHECKS_FAILED = "checks_failed", "model"
    NO_REPORT = "no_report", "model"
    EXIT_STATUS = "exit_status", "model"
    TAMPERING = "tampering", "model"
    EMBEDDED_TESTS = "embedded_tests", "model"
    TIMEOUT = "timeout", "model"
    MEMORY = "memory", "model"
    DISK = "disk", "model"
    OUTPUT = "output", "model"
    PROCESSES = "processes", "model"
    WRONG_RESULT = "wrong_result", "model"
    NO_SUBMISSION = "no_submission", "model"
    EMPTY_REPLIES = "empty_replies", "model"
    REPEATED_ACTION = "repeated_action", "model"
    UNCHANGED = "unchanged", "model"
    NO_PATCH = "no_patch", "model"
    OVERSIZED_PATCH = "oversized_patch", "model"
    UNSAFE_PATH = "unsafe_path", "format"
    UNCLOSED_BLOCK = "unclosed_block", "format"
    BAD_MARKER = "bad_marker", "format"
    NO_FILES = "no_files", "format"
    DUPLICATE_FILE = "duplicate_file", "format"
    EXTRA_FILE = "extra_file", "format"
    MISSING_FILE = "missing_file", "format"
    NO_MATCH = "no_match", "format"
    AMBIGUOUS_MATCH = "ambiguous_match", "format"
    MALFORMED_BLOCK = "malformed_block", "format"
    CONFLICTING_BLOCKS = "conflicting_blocks", "format"
    UNDECODABLE = "undecodable", "format"
    UNPARSED = "unparsed", "format"
    TRUNCATED = "truncated", "limit"
    REASONING_EXHAUSTED = "reasoning_exhausted", "limit"
    REPETITION = "repetition", "limit"
    TURN_LIMIT = "turn_limit", "limit"
    CONTEXT_FULL = "context_full", "limit"
    CONTEXT = "context", "limit"
    SERVER_CONTEXT = "server_context", "limit"
    DEADLINE = "deadline", "limit"
    OVER_CAP = "over_cap", "limit"
    SPILLED = "spilled", "limit"
    OFFLOAD = "offload", "limit"
    REPLY_TOO_LARGE = "reply_too_large", "limit"
    BUDGET = "budget", "limit"
    CONNECTION = "connection", "transport"
    IDLE = "idle", "transport"
    CUT_OFF = "cut_off", "transport"
    ERROR_EVENT = "error_event", "transport"
    NO_CHOICES = "no_choices", "transport"
    MALFORMED = "malformed", "transport"
    REJECTED = "rejected", "transport"
    QUOTA = "quota", "transport"
    FILTERED = "filtered", "transport"
    REFERENCE = "reference", "instrument"
    SANDBOX = "sandbox", "instrument"
    LOAD = "load", "instrument"
    CARD_BUSY = "card_busy", "instrument"
    LEAKED_TOKENS = "leaked_tokens", "instrument"
    NO_TOOLS = "no_tools", "instrument"
    BODY = "body", "instrument"
    TOOL = "tool", "instrument"
    AGENT = "agent", "instrument"
    STORAGE = "storage", "instrument"
    INTERRUPTED = "interrupted", "instrument"
    WORKER_LOST = "worker_lost", "instrument"
    HOST_LOST = "host_lost", "instrument"
    SERVER_CHANGED = "server_changed", "instrument"
    SERVER_DIED = "server_died", "instrument"
    INHERITED_SETTINGS = "inherited_settings", "instrument"
    DAMAGED_REPLY = "damaged_reply", "instrument"
    NOT_ASKED = "not_asked", "instrument"
    SKIPPED = "skipped", "instrument"
    INTERNAL = "internal", "instrument"


# A trial that is unmeasured for one of these would end in the same way again, however well its model is served.
OF_THE_CASE = (Cause.CONTEXT, Cause.REFERENCE, Cause.SKIPPED, Cause.BODY, Cause.FILTERED)
