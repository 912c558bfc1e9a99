import { BoxOfficeError, found } from "./errors";

export interface RowPlan {
  name: string;
  band: string;
  /** An "o" for each seat and a space for each aisle, such as "ooo oooooo ooo". */
  seats: string;
}

export interface Seat {
  /** The row's name and the seat's number, such as "C12". */
  readonly id: string;
  readonly number: number;
  readonly row: Row;
}

export interface Row {
  readonly name: string;
  readonly band: string;
  /** The stretches between aisles. */
  readonly blocks: Seat[][];
  readonly width: number;
}

function buildRow(plan: RowPlan): Row {
  if (!/^[A-Z]+$/.test(plan.name) || !/^o+( o+)*$/.test(plan.seats)) {
    throw new BoxOfficeError("bad_plan", `row ${plan.name} cannot be read`);
  }
  const row: Row = { name: plan.name, band: plan.band, blocks: [], width: plan.seats.replaceAll(" ", "").length };
  let number = 0;
  for (const stretch of plan.seats.split(" ")) {
    row.blocks.push(Array.from(stretch, () => ({ id: `${plan.name}${++number}`, number, row })));
  }
  return row;
}

export class Venue {
  /** The best row first. */
  readonly rows: readonly Row[];
  private readonly seats = new Map<string, Seat>();

  constructor(plan: readonly RowPlan[]) {
    this.rows = plan.map(buildRow);
    for (const seat of this.rows.flatMap((row) => row.blocks.flat())) {
      if (this.seats.has(seat.id)) {
        throw new BoxOfficeError("bad_plan", `row ${seat.row.name} is there twice`);
      }
      this.seats.set(seat.id, seat);
    }
  }

  get bands(): string[] {
    return [...new Set(this.rows.map((row) => row.band))];
  }

  rowsIn(band: string): Row[] {
    const rows = this.rows.filter((row) => row.band === band);
    found(rows[0], "unknown_band", band);
    return rows;
  }

  lookUp(ids: readonly string[]): Seat[] {
    if (new Set(ids).size < ids.length) {
      throw new BoxOfficeError("bad_request", "a seat is named twice");
    }
    return ids.map((id) => found(this.seats.get(id), "unknown_seat", id));
  }
}

export function idsOf(seats: readonly Seat[]): string[] {
  return seats.map((seat) => seat.id);
}
