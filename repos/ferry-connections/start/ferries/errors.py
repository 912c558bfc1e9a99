class FeedError(ValueError):
    """An operator's feed cannot be used."""

    def __init__(self, table: str, row: int, problem: str):
        super().__init__(f"{table}, row {row}: {problem}")
        self.table = table
        self.row = row


class NotFound(LookupError):
    """There is no such port, trip, sailing or ticket."""


class Refused(Exception):
    """The request makes sense, but the rules do not allow it."""
