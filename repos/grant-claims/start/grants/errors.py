class NotFound(LookupError):
    """There is no such grant, period or document."""


class Refused(Exception):
    """The grant's rules do not allow it."""


class OverBudget(Refused):
    def __init__(self, grant: str, limit: str, excess: int):
        super().__init__(f"{grant}: {limit} would be exceeded by {excess} cents")
        self.grant = grant
        self.limit = limit
        self.excess = excess
