class Refused(Exception):
    """The laboratory does not take the sample or the order."""


class Shortage(Exception):
    """There is too little sample or reagent for a measurement."""


class InstrumentError(Exception):
    """An analyser could not do what it was asked."""


class Clot(InstrumentError):
    """The probe found a clot in the tube."""


class NotAccepted(Exception):
    """The record system did not take a report."""
