import { Inventory } from "./inventory";
import { Row, Seat } from "./venue";

/** Free seats side by side, with a taken seat, an aisle or the wall at each end. */
export type Run = readonly Seat[];

/** The runs of each row. A row is scanned again only after one of its seats has changed. */
export class RunIndex {
  private readonly known = new Map<Row, Run[]>();

  constructor(private readonly inventory: Inventory) {
    inventory.changes.subscribe(({ seats }) => {
      for (const seat of seats) {
        this.known.delete(seat.row);
      }
    });
  }

  runsIn(row: Row): readonly Run[] {
    let runs = this.known.get(row);
    if (!runs) {
      runs = row.blocks.flatMap((block) => this.scan(block));
      this.known.set(row, runs);
    }
    return runs;
  }

  private scan(block: readonly Seat[]): Run[] {
    const runs: Seat[][] = [[]];
    for (const seat of block) {
      if (this.inventory.isFree(seat)) {
        runs[runs.length - 1].push(seat);
      } else {
        runs.push([]);
      }
    }
    return runs.filter((run) => run.length > 0);
  }
}
