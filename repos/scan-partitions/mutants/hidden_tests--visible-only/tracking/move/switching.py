from psycopg import Connection

from tracking import catalog
from tracking.move import mirror, numbering, state


def switch(db: Connection) -> None:
    with db.transaction():
        state.require(db, "copied")
        db.execute("LOCK scans, scans_new IN ACCESS EXCLUSIVE MODE")
        mirror.stop(db)
        numbering.carry_over(db, "scans", "scans_new")

        old = catalog.oid_of(db, "scans")
        attachments = [catalog.triggers(db, old), catalog.views(db, old), catalog.grants(db, old)]
        db.execute("ALTER TABLE scans RENAME TO scans_old")
        db.execute("ALTER TABLE scans_new RENAME TO scans")
        for definitions in attachments:
            for definition in definitions:
                db.execute(definition.statement)
        state.enter(db, "switched")


def clean_up(db: Connection) -> None:
    with db.transaction():
        state.require(db, "switched")
        db.execute("DROP TABLE scans_old CASCADE")
        state.enter(db, "done")
