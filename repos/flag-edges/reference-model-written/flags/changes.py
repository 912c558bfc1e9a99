"""Edits, and what they amount to."""

from dataclasses import dataclass, fields

from .models import Definition, Ref

COSMETIC = frozenset({"description", "owner", "tags"})


@dataclass(frozen=True)
class Change:
    """`old` is None for a creation, and `new` for a deletion."""

    sequence: int
    ref: Ref
    old: Definition | None
    new: Definition | None
    author: str = ""


def _differ(old, new) -> bool:
    # Plain equality would take True for 1.
    return old != new if isinstance(old, frozenset) else repr(old) != repr(new)


def edited_fields(change: Change) -> list[str]:
    if change.old is None or change.new is None:
        return []
    names = (field.name for field in fields(change.new))
    return sorted(name for name in names if _differ(getattr(change.old, name), getattr(change.new, name)))


def affects_decisions(change: Change) -> bool:
    return change.old is None or change.new is None or not COSMETIC.issuperset(edited_fields(change))


def describe(change: Change) -> str:
    """A line of the audit trail."""
    if change.old is None:
        what = f"created {change.ref}"
    elif change.new is None:
        what = f"deleted {change.ref}"
    else:
        what = f"changed {', '.join(edited_fields(change)) or 'nothing'} of {change.ref}"
    return f"#{change.sequence} {change.author or 'someone'} {what}"
