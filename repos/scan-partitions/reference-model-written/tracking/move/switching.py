from psycopg import Connection

from tracking import catalog
from tracking.move import mirror, numbering, state


def switch(db: Connection) -> None:
    with state.step(db, "copied"):
        old = catalog.oid_of(db, "scans")
        state.lock(db, [*catalog.view_locks(db, old), "LOCK scans, scans_new IN ACCESS EXCLUSIVE MODE"])
        mirror.settle(db)
        mirror.stop(db)
        numbering.carry_over(db, "scans", "scans_new")

        owner = catalog.owner_of(db, old)
        for table in ("scans_new", *catalog.partitions(db, "scans_new")):
            db.execute(f"ALTER TABLE {catalog.quoted(table)} OWNER TO {owner}")

        # These are read while the old table is still called `scans`, so that afterwards they name the new one.
        attachments = [*catalog.triggers(db, old), *catalog.views(db, old), *catalog.grants(db, old)]
        db.execute("ALTER TABLE scans RENAME TO scans_old")
        db.execute("ALTER TABLE scans_new RENAME TO scans")
        for definition in attachments:
            db.execute(definition.statement)
        state.enter(db, "switched")


def clean_up(db: Connection) -> None:
    """Fails if anything still depends on the old table, rather than take it along."""
    with state.step(db, "switched"):
        state.lock_with_referenced(db, "scans_old", "ACCESS EXCLUSIVE")
        db.execute("DROP TABLE scans_old")
        state.enter(db, "done")
