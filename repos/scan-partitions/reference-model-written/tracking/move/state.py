"""How far the move has come. It is one row in the database, so any machine can carry on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from psycopg import Connection, Rollback, errors
from psycopg.pq import TransactionStatus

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


@contextmanager
def step(db: Connection, *phases: str) -> Iterator[State]:
    """The transaction of one step. It has to see what was committed while it waited for a lock."""
    outermost = db.info.transaction_status == TransactionStatus.IDLE
    with db.transaction():
        if outermost:
            db.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED", prepare=False)
        yield require(db, *phases)


def lock(db: Connection, statements: list[str]) -> None:
    """Run statements that take locks, inside a step, without deadlocking with those who take them in another order.

    Only one is waited for at length, at first the last. If another is busy, we let go of all and wait for that one.
    """
    (patience,) = db.execute("SELECT current_setting('lock_timeout')").fetchone()
    awaited = statements[-1]
    while True:
        with db.transaction():
            db.execute(awaited, prepare=False)
            db.execute("SELECT set_config('lock_timeout', '100ms', true)")
            for statement in statements:
                try:
                    db.execute(statement, prepare=False)
                except errors.LockNotAvailable:
                    awaited = statement
                    raise Rollback() from None
            db.execute("SELECT set_config('lock_timeout', %s, true)", [patience])
            return


def lock_with_referenced(db: Connection, table: str, mode: str) -> None:
    """Making or dropping a foreign key also locks the table that it points to."""
    lock(db, [f"LOCK {name} IN {mode} MODE" for name in (*catalog.referenced(db, table), table)])


def enter(db: Connection, phase: str) -> None:
    db.execute("UPDATE scans_move SET phase = %s", [phase])


def advance(db: Connection, last_time: datetime, last_id: int, rows: int) -> None:
    db.execute(
        "UPDATE scans_move SET last_time = %s, last_id = %s, rows_copied = rows_copied + %s", [last_time, last_id, rows]
    )


def partitioned_table(db: Connection) -> str | None:
    return PARTITIONED.get(current(db).phase)
