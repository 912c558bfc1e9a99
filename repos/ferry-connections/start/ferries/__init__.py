"""Ferry timetables, journeys and tickets."""

from .boards import Departure
from .desk import Desk
from .errors import FeedError, NotFound, Refused
from .models import Journey, Leg, Sailing
from .tickets import Ticket

__all__ = ["Departure", "Desk", "FeedError", "Journey", "Leg", "NotFound", "Refused", "Sailing", "Ticket"]
