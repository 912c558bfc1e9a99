class InvalidDefinition(ValueError):
    """The store refuses a document. `where` is the path of the offending part."""

    def __init__(self, where: str, problem: str):
        super().__init__(f"{where}: {problem}")
        self.where = where


class Unreachable(ConnectionError):
    """The store did not answer."""
