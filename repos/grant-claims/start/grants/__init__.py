"""Accounts and claims for research grants."""

from .claims import Claim, PartnerLine, RateLine
from .errors import NotFound, OverBudget, Refused
from .models import Category
from .office import Office

__all__ = ["Category", "Claim", "NotFound", "Office", "OverBudget", "PartnerLine", "RateLine", "Refused"]
