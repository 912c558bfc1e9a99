import { Emitter } from "./emitter";
import { BoxOfficeError } from "./errors";
import { idsOf, Seat } from "./venue";

export type Claim = { state: "held"; hold: string } | { state: "sold"; order: string } | { state: "blocked" };
export type SeatState = Claim["state"] | "free";

export interface SeatChange {
  readonly seats: readonly Seat[];
  readonly state: SeatState;
}

/** Who has each seat of one performance. */
export class Inventory {
  readonly changes = new Emitter<SeatChange>();
  private readonly claims = new Map<Seat, Claim>();

  stateOf(seat: Seat): SeatState {
    return this.claims.get(seat)?.state ?? "free";
  }

  isFree(seat: Seat): boolean {
    return !this.claims.has(seat);
  }

  requireFree(seats: readonly Seat[]): void {
    const taken = seats.filter((seat) => !this.isFree(seat));
    if (taken.length > 0) {
      throw new BoxOfficeError("seat_taken", `not free: ${idsOf(taken).join(", ")}`);
    }
  }

  /** Replaces any earlier claim, as when a hold becomes a sale. */
  assign(seats: readonly Seat[], claim: Claim): void {
    for (const seat of seats) {
      this.claims.set(seat, claim);
    }
    this.changes.emit({ seats, state: claim.state });
  }

  vacate(seats: readonly Seat[]): void {
    for (const seat of seats) {
      this.claims.delete(seat);
    }
    this.changes.emit({ seats, state: "free" });
  }
}
