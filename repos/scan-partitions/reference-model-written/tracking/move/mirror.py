"""Repeats each write to `scans` on `scans_new`, in the writer's own transaction."""

from psycopg import Connection

# A writer that keeps one snapshot may not see the copy of the row that it changes. Such rows are put right at the switch.
RECHECK = "CREATE TABLE mirror_recheck (id bigint)"

# It runs as its owner, since the application's roles have no rights on the new table yet.
# A corrected row is stored even if it has not been copied yet, since its new time may lie behind the copying.
# It is read from the table, since another trigger may have changed it again already.
FUNCTION = """
CREATE FUNCTION mirror_scan() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        TRUNCATE scans_new;
        RETURN NULL;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        DELETE FROM scans_new WHERE id = OLD.id AND scanned_at = OLD.scanned_at;
        IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
            INSERT INTO mirror_recheck VALUES (OLD.id);
            IF TG_OP = 'UPDATE' THEN
                INSERT INTO mirror_recheck VALUES (NEW.id);
            END IF;
            RETURN NULL;
        END IF;
    END IF;
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO scans_new SELECT * FROM scans WHERE id = NEW.id ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END
$$
"""

TRIGGER = """
CREATE TRIGGER mirror AFTER INSERT OR UPDATE OR DELETE ON scans
FOR EACH ROW EXECUTE FUNCTION mirror_scan()
"""

TRUNCATE_TRIGGER = """
CREATE TRIGGER mirror_truncate AFTER TRUNCATE ON scans
FOR EACH STATEMENT EXECUTE FUNCTION mirror_scan()
"""


def start(db: Connection) -> None:
    db.execute(RECHECK)
    db.execute(FUNCTION)
    db.execute(TRIGGER)
    db.execute(TRUNCATE_TRIGGER)


def settle(db: Connection) -> None:
    """Copy again the rows that their writers could not mirror. Both tables must be locked."""
    ids = [scan_id for (scan_id,) in db.execute("SELECT DISTINCT id FROM mirror_recheck")]
    if ids:
        db.execute("DELETE FROM scans_new WHERE id = ANY(%s::bigint[])", [ids])
        db.execute("INSERT INTO scans_new SELECT * FROM scans WHERE id = ANY(%s::bigint[])", [ids])


def stop(db: Connection) -> None:
    db.execute("DROP TRIGGER mirror ON scans")
    db.execute("DROP TRIGGER mirror_truncate ON scans")
    db.execute("DROP FUNCTION mirror_scan")
    db.execute("DROP TABLE mirror_recheck")
