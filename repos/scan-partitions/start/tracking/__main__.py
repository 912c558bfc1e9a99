"""The operators' command: python -m tracking STEP"""

import argparse
import sys
import time
from datetime import datetime

from psycopg import Connection

from tracking import billing, database, move, upkeep
from tracking.errors import TrackingError
from tracking.months import Month
from tracking.move import state


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="tracking")
    top.add_argument("--database", help="Default: DATABASE_URL")
    steps = top.add_subparsers(dest="step", required=True)
    for name in ("status", "prepare", "switch", "clean-up", "abandon", "extend", "invoice"):
        steps.add_parser(name)
    copy = steps.add_parser("copy")
    copy.add_argument("--size", type=int, default=5000)
    copy.add_argument("--pause", type=float, default=0.2, help="Seconds between batches")
    steps.add_parser("retire").add_argument("before", type=Month.parse)
    return top


def perform(db: Connection, options: argparse.Namespace, now: datetime) -> list[str]:
    match options.step:
        case "prepare":
            move.prepare(db, now=now)
        case "copy":
            while move.copy_batch(db, options.size):
                time.sleep(options.pause)
        case "switch":
            move.switch(db)
        case "clean-up":
            move.clean_up(db)
        case "abandon":
            move.abandon(db)
        case "extend":
            return [f"added {name}" for name in upkeep.extend(db, now=now)]
        case "retire":
            return [f"detached {name}" for name in upkeep.retire(db, options.before, now=now)]
        case "invoice":
            return [f"{each.number} {each.sender} {each.cents}" for each in billing.invoice_everyone(db)]
    progress = state.current(db)
    return [f"{progress.phase}: {progress.rows_copied} rows copied"]


def main() -> None:
    options = parser().parse_args()
    try:
        with database.connect(options.database) as db:
            print(*perform(db, options, datetime.now().astimezone()), sep="\n")
    except TrackingError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
