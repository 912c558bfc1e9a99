"""Works out decisions. Membership of a segment is treated as a decision too, whose value is true or false."""

from dataclasses import dataclass, field
from math import inf

from . import operators, splits
from .cache import Cache, Entry
from .models import FLAG, SEGMENT, Decision, Flag, Ref, Rule, Segment, User
from .replica import Replica


@dataclass
class _Trace:
    """What the evaluation of one definition has relied on so far."""

    reads: set[Ref] = field(default_factory=set)
    expires: float = inf

    def holds_until(self, moment: float) -> None:
        self.expires = min(self.expires, moment)


class Evaluation:
    """For one user at one moment."""

    def __init__(self, replica: Replica, cache: Cache, user: User, now: float):
        self._replica = replica
        self._cache = cache
        self._user = user
        self._fingerprint = user.fingerprint()
        self._now = now
        self.computed = 0

    def flag(self, key: str) -> Decision:
        return self._resolve(Ref(FLAG, key), _Trace())

    def segment(self, key: str) -> bool:
        return self._is_in(key, _Trace())

    def _resolve(self, ref: Ref, caller: _Trace) -> Decision:
        caller.reads.add(ref)
        entry = self._cache.get(ref, self._fingerprint, self._now)
        if entry is None:
            trace = _Trace()
            entry = Entry(self._compute(ref, trace), trace.expires)
            self._cache.put(ref, self._fingerprint, entry, trace.reads)
        caller.holds_until(entry.expires)
        return entry.decision

    def _compute(self, ref: Ref, trace: _Trace) -> Decision:
        self.computed += 1
        definition = self._replica.get(ref)
        if isinstance(definition, Flag):
            return self._decide(definition, trace)
        if isinstance(definition, Segment):
            return Decision(self._holds(definition, trace), "segment")
        return Decision(None, "unknown")

    def _decide(self, flag: Flag, trace: _Trace) -> Decision:
        if not flag.on:
            return Decision(flag.off, "off")
        for key, wanted in flag.requires:
            if not operators.same(self._resolve(Ref(FLAG, key), trace).value, wanted):
                return Decision(flag.off, f"requires {key}")
        for number, rule in enumerate(flag.rules, start=1):
            if self._matches(rule, trace):
                return Decision(splits.outcome(rule.serve, flag.salt, self._user), f"rule {number}")
        return Decision(splits.outcome(flag.default, flag.salt, self._user), "default")

    def _holds(self, segment: Segment, trace: _Trace) -> bool:
        if self._user.key in segment.excluded:
            return False
        return self._user.key in segment.included or any(self._matches(rule, trace) for rule in segment.rules)

    def _matches(self, rule: Rule, trace: _Trace) -> bool:
        return (
            all(operators.passes(clause, self._user) for clause in rule.clauses)
            and self._is_running(rule, trace)
            and all(self._is_in(key, trace) for key in rule.segments)
            and not any(self._is_in(key, trace) for key in rule.not_segments)
        )

    def _is_running(self, rule: Rule, trace: _Trace) -> bool:
        if rule.starts is not None and self._now < rule.starts:
            trace.holds_until(rule.starts)
            return False
        if rule.ends is None:
            return True
        if self._now < rule.ends:
            trace.holds_until(rule.ends)
        return self._now < rule.ends

    def _is_in(self, key: str, trace: _Trace) -> bool:
        return bool(self._resolve(Ref(SEGMENT, key), trace).value)
