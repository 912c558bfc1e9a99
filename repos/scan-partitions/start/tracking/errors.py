class TrackingError(Exception):
    """Something that the caller can put right."""


class NotFound(TrackingError):
    pass


class InvalidScan(TrackingError):
    pass


class WrongPhase(TrackingError):
    """A step of the move was asked for out of turn."""
