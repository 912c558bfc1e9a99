from .models import Booking, Resource, Unavailable
from .schedule import Schedule

__all__ = ["Booking", "Resource", "Schedule", "Unavailable"]
