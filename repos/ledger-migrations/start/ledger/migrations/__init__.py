"""The schema's history."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from . import contact_kinds, minor_units, released


class Migration(NamedTuple):
    version: int
    name: str
    apply: Callable[[sqlite3.Connection], None]


MIGRATIONS = (
    Migration(1, "journal", released.journal),
    Migration(2, "contacts", released.contacts),
    Migration(3, "minor units", minor_units.apply),
    Migration(4, "contact kinds", contact_kinds.apply),
)
