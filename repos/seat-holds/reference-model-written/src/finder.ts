import { Inventory } from "./inventory";
import { Run, RunIndex } from "./runs";
import { Row, Seat, Venue } from "./venue";

interface Placement {
  seats: Seat[];
  strands: boolean;
  offCentre: number;
}

function placementsIn(run: Run, size: number, row: Row): Placement[] {
  const placements: Placement[] = [];
  for (let before = 0; before + size <= run.length; before++) {
    const after = run.length - size - before;
    const middle = run[before].number + (size - 1) / 2;
    placements.push({
      seats: run.slice(before, before + size),
      strands: before === 1 || after === 1,
      offCentre: Math.abs(middle - (row.width + 1) / 2),
    });
  }
  return placements;
}

function byPreference(a: Placement, b: Placement): number {
  return Number(a.strands) - Number(b.strands) || a.offCentre - b.offCentre || a.seats[0].number - b.seats[0].number;
}

export class SeatFinder {
  private readonly index: RunIndex;

  constructor(
    private readonly venue: Venue,
    inventory: Inventory,
  ) {
    // Made at once, so that it hears of each change before any listener that uses this finder.
    this.index = new RunIndex(inventory);
  }

  best(band: string, size: number): Seat[] | undefined {
    for (const row of this.venue.rowsIn(band)) {
      const placements = this.index.runsIn(row).flatMap((run) => placementsIn(run, size, row));
      if (placements.length > 0) {
        return placements.sort(byPreference)[0].seats;
      }
    }
    return undefined;
  }

  /** The largest party that could still sit together. */
  longestRun(band: string): number {
    const runs = this.venue.rowsIn(band).flatMap((row) => this.index.runsIn(row));
    return Math.max(0, ...runs.map((run) => run.length));
  }
}
