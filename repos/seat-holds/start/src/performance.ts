import { SeatFinder } from "./finder";
import { Holds, House } from "./holds";
import { Inventory, SeatState } from "./inventory";
import { Outbox } from "./outbox";
import { checkPrices, Prices } from "./pricing";
import { Seat, Venue } from "./venue";
import { Waitlist } from "./waitlist";

export interface Availability {
  band: string;
  pence: number;
  free: number;
  /** The largest party that can sit together. */
  together: number;
}

const SYMBOLS: Record<SeatState, string> = { free: "o", held: "h", sold: "x", blocked: "#" };

export class Performance implements House {
  readonly inventory = new Inventory();
  readonly finder: SeatFinder;
  readonly waitlist: Waitlist;

  constructor(
    readonly venue: Venue,
    readonly prices: Prices,
    holds: Holds,
    outbox: Outbox,
  ) {
    checkPrices(venue, prices);
    this.finder = new SeatFinder(venue, this.inventory);
    this.waitlist = new Waitlist(this, this.finder, holds, outbox);
  }

  block(seats: readonly Seat[]): void {
    this.inventory.requireFree(seats);
    this.inventory.assign(seats, { state: "blocked" });
  }

  /** Seats that are not blocked stay as they are. */
  unblock(seats: readonly Seat[]): void {
    this.inventory.vacate(seats.filter((seat) => this.inventory.stateOf(seat) === "blocked"));
  }

  /** Each row as in the plan, with a symbol for the state of each seat. */
  seatMap(): Record<string, string> {
    const draw = (block: Seat[]) => block.map((seat) => SYMBOLS[this.inventory.stateOf(seat)]).join("");
    return Object.fromEntries(this.venue.rows.map((row) => [row.name, row.blocks.map(draw).join(" ")]));
  }

  availability(): Availability[] {
    return this.venue.bands.map((band) => {
      const seats = this.venue.rowsIn(band).flatMap((row) => row.blocks.flat());
      return {
        band,
        pence: this.prices[band],
        free: seats.filter((seat) => this.inventory.isFree(seat)).length,
        together: this.finder.longestRun(band),
      };
    });
  }
}
