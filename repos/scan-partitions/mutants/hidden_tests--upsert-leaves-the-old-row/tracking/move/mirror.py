"""Repeats each write to `scans` on `scans_new`, in the writer's own transaction."""

from psycopg import Connection

# It runs as its owner, since the application's roles have no rights on the new table yet.
FUNCTION = """
CREATE FUNCTION mirror_scan() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO scans_new VALUES (NEW.*);
    ELSIF TG_OP = 'UPDATE' THEN
        INSERT INTO scans_new VALUES (NEW.*) ON CONFLICT (id, scanned_at) DO UPDATE
        SET (barcode, depot, kind, scanned_at, note) = (NEW.barcode, NEW.depot, NEW.kind, NEW.scanned_at, NEW.note);
    ELSE
        DELETE FROM scans_new WHERE id = OLD.id AND scanned_at = OLD.scanned_at;
    END IF;
    RETURN NULL;
END
$$
"""

TRIGGER = """
CREATE TRIGGER mirror AFTER INSERT OR UPDATE OR DELETE ON scans
FOR EACH ROW EXECUTE FUNCTION mirror_scan()
"""


def start(db: Connection) -> None:
    db.execute(FUNCTION)
    db.execute(TRIGGER)


def stop(db: Connection) -> None:
    db.execute("DROP TRIGGER mirror ON scans")
    db.execute("DROP FUNCTION mirror_scan")
