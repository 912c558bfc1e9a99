"""How far the move has come. It is one row in the database, so any machine can carry on."""

from dataclasses import dataclass
from datetime import datetime

from psycopg import Connection

from tracking import catalog
from tracking.errors import WrongPhase

PARTITIONED = {"copying": "scans_new", "copied": "scans_new", "switched": "scans", "done": "scans"}


@dataclass(frozen=True)
class State:
    phase: str
    last_time: datetime | None = None
    last_id: int | None = None
    rows_copied: int = 0


def begin(db: Connection) -> None:
    db.execute(
        """
        CREATE TABLE scans_move (
            phase text NOT NULL,
            last_time timestamptz,
            last_id bigint,
            rows_copied bigint NOT NULL DEFAULT 0
        );
        INSERT INTO scans_move (phase) VALUES ('copying');
        """
    )


def forget(db: Connection) -> None:
    db.execute("DROP TABLE scans_move")


def current(db: Connection) -> State:
    """Inside a transaction, this keeps other operators waiting until it ends."""
    if not catalog.exists(db, "scans_move"):
        return State("not begun")
    return State(*db.execute("SELECT phase, last_time, last_id, rows_copied FROM scans_move FOR UPDATE").fetchone())


def require(db: Connection, *phases: str) -> State:
    state = current(db)
    if state.phase not in phases:
        raise WrongPhase(f"the move is {state.phase}, and this step needs it {' or '.join(phases)}")
    return state


def enter(db: Connection, phase: str) -> None:
    db.execute("UPDATE scans_move SET phase = %s", [phase])


def advance(db: Connection, last_time: datetime, last_id: int, rows: int) -> None:
    db.execute(
        "UPDATE scans_move SET last_time = %s, last_id = %s, rows_copied = rows_copied + %s", [last_time, last_id, rows]
    )


def partitioned_table(db: Connection) -> str | None:
    return PARTITIONED.get(current(db).phase)
