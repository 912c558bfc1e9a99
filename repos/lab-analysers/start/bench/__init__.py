"""A hospital laboratory's chemistry bench."""

from .assays import Assay, Curve
from .errors import Clot, InstrumentError, NotAccepted, Refused
from .lab import Lab
from .orders import Order, Priority, Status
from .reports import Line, Report
from .stations import Analyser

__all__ = [
    "Analyser",
    "Assay",
    "Clot",
    "Curve",
    "InstrumentError",
    "Lab",
    "Line",
    "NotAccepted",
    "Order",
    "Priority",
    "Refused",
    "Report",
    "Status",
]
