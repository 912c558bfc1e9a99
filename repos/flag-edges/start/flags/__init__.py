"""Feature flags, evaluated at the edge."""

from .edge import Edge, Stats
from .errors import InvalidDefinition, Unreachable
from .models import Decision, User
from .store import Store

__all__ = ["Decision", "Edge", "InvalidDefinition", "Stats", "Store", "Unreachable", "User"]
