"""Hands texts to the SMS gateway and remembers which have gone."""

import logging
from collections.abc import Callable
from datetime import datetime

from . import messages
from .models import Reminder

log = logging.getLogger(__name__)

Gateway = Callable[[str, str], None]


class GatewayError(Exception):
    """The gateway did not take the text."""


def _key(reminder: Reminder) -> tuple:
    visit = reminder.visit
    return visit.booking_id, visit.start.date(), reminder.kind


class Outbox:
    def __init__(self, gateway: Gateway):
        self._gateway = gateway
        self._sent: set[tuple] = set()

    def send(self, reminder: Reminder, now: datetime) -> bool:
        """Send the reminder unless it has gone before. True if it went now."""
        key = _key(reminder)
        if key in self._sent:
            return False
        visit = reminder.visit
        try:
            self._gateway(visit.patient.phone, messages.reminder_text(visit, now))
        except GatewayError as error:
            log.warning("booking %s: %s reminder not sent: %s", visit.booking_id, reminder.kind, error)
            return False
        self._sent.add(key)
        return True
