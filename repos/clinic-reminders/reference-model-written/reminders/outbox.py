"""Hands texts to the SMS gateway and remembers which have gone."""

import logging
from collections.abc import Callable
from datetime import datetime

from . import messages, zones
from .models import Reminder, Visit

log = logging.getLogger(__name__)

Gateway = Callable[[str, str], None]


class GatewayError(Exception):
    """The gateway did not take the text."""


def _key(visit: Visit, kind: str) -> tuple:
    return visit.booking_id, zones.local_date(visit.start, visit.clinic.zone), kind


class Outbox:
    def __init__(self, gateway: Gateway):
        self._gateway = gateway
        self._sent: set[tuple] = set()

    def send(self, reminder: Reminder, now: datetime) -> bool:
        """Send the reminder unless it has gone before or been superseded. True if it went now."""
        visit = reminder.visit
        key = _key(visit, reminder.kind)
        # `soon` supersedes `eve`, even if the visit is then moved to later in the same day.
        if key in self._sent or _key(visit, "soon") in self._sent:
            return False
        try:
            self._gateway(visit.patient.phone, messages.reminder_text(visit, now))
        except GatewayError as error:
            log.warning("booking %s: %s reminder not sent: %s", visit.booking_id, reminder.kind, error)
            return False
        self._sent.add(key)
        return True
