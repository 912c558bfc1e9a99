import { BoxOfficeError, found } from "./errors";
import { Hold, House } from "./holds";
import { Outbox } from "./outbox";
import { counter } from "./policy";
import { Bill } from "./pricing";
import { idsOf, Seat } from "./venue";

interface Order {
  readonly house: House;
  readonly customer: string;
  /** Those not yet returned, with what each cost. */
  readonly tickets: Map<Seat, number>;
}

export class Orders {
  private readonly all = new Map<string, Order>();
  private readonly nextId = counter("O");

  constructor(private readonly outbox: Outbox) {}

  record(hold: Hold, bill: Bill): string {
    const id = this.nextId();
    this.all.set(id, { house: hold.house, customer: hold.customer, tickets: new Map(bill.tickets) });
    this.outbox.post(hold.customer, { kind: "tickets", order: id, seats: idsOf(hold.seats) });
    return id;
  }

  /** Takes back these tickets, or all that are left. Returns the pence refunded. */
  takeBack(id: string, seatIds?: readonly string[]): number {
    const { house, customer, tickets } = found(this.all.get(id), "unknown_order", id);
    const seats = seatIds ? house.venue.lookUp(seatIds) : [...tickets.keys()];
    if (seats.length === 0 || seats.some((seat) => !tickets.has(seat))) {
      throw new BoxOfficeError("bad_request", `${id} has no such tickets`);
    }
    let pence = 0;
    for (const seat of seats) {
      pence += tickets.get(seat) ?? 0;
      tickets.delete(seat);
    }
    this.outbox.post(customer, { kind: "refund", pence });
    house.inventory.vacate(seats);
    return pence;
  }
}
