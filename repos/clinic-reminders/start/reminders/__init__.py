"""Clinic diaries and appointment reminders."""

from .models import Clinic, Patient, QuietHours, Reminder, Visit
from .outbox import GatewayError
from .service import Service

__all__ = ["Clinic", "GatewayError", "Patient", "QuietHours", "Reminder", "Service", "Visit"]
