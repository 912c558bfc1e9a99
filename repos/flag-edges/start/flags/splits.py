"""Percentage rollouts. A user keeps their place when the percentages move."""

from hashlib import sha256

from .models import Split, User, Value


def bucket(salt: str, identity: Value) -> int:
    """From 0 to 99, and the same on every server."""
    digest = sha256(f"{salt}/{identity}".encode()).digest()
    return int.from_bytes(digest[:8], "big") % 100


def outcome(serve: Value | Split, salt: str, user: User) -> Value:
    """Users who lack the attribute of a split are placed by their key."""
    if not isinstance(serve, Split):
        return serve
    place = bucket(salt, (*user.values(serve.by), user.key)[0])
    for value, percent in serve.shares:
        if place < percent:
            return value
        place -= percent
    raise AssertionError("the shares come to less than 100")
