import { BoxOfficeError } from "./errors";
import { HoldKind } from "./policy";
import { Seat, Venue } from "./venue";

/** Pence for one seat, by band. */
export type Prices = Readonly<Record<string, number>>;

export interface Bill {
  readonly tickets: ReadonlyMap<Seat, number>;
  /** Charged once for an order, and never refunded. */
  readonly fee: number;
}

const FEES: Record<HoldKind, number> = { web: 150, phone: 250, agent: 0, offer: 150 };
const GROUP_SIZE = 6;
const GROUP_PERCENT = 10;

export function checkPrices(venue: Venue, prices: Prices): void {
  for (const band of venue.bands) {
    if (!Number.isInteger(prices[band]) || prices[band] < 0) {
      throw new BoxOfficeError("bad_request", `${band} needs a price in whole pence`);
    }
  }
}

export function billFor(seats: readonly Seat[], kind: HoldKind, prices: Prices): Bill {
  const percent = seats.length >= GROUP_SIZE ? 100 - GROUP_PERCENT : 100;
  const priceOf = (seat: Seat) => Math.round((prices[seat.row.band] * percent) / 100);
  return { tickets: new Map(seats.map((seat) => [seat, priceOf(seat)])), fee: FEES[kind] };
}

export function totalOf(bill: Bill): number {
  return [...bill.tickets.values()].reduce((sum, pence) => sum + pence, bill.fee);
}
