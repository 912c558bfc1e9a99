import { BoxOfficeError, found } from "./errors";
import { Inventory } from "./inventory";
import { Outbox } from "./outbox";
import { checkPartySize, counter, EXTENSION, HOLD_TIME, HoldKind } from "./policy";
import { Prices } from "./pricing";
import { Deadline, Timeline } from "./timeline";
import { Seat, Venue } from "./venue";

export type HoldStatus = "open" | "paying" | "sold" | "released" | "expired";

/** As much of a performance as a hold needs to know. */
export interface House {
  readonly venue: Venue;
  readonly inventory: Inventory;
  readonly prices: Prices;
}

export interface Hold {
  readonly id: string;
  readonly house: House;
  readonly customer: string;
  readonly kind: HoldKind;
  seats: readonly Seat[];
  status: HoldStatus;
  expiresAt: number;
  extended: boolean;
  timer?: Deadline;
}

export class Holds {
  private readonly all = new Map<string, Hold>();
  private readonly nextId = counter("H");

  constructor(
    private readonly timeline: Timeline,
    private readonly outbox: Outbox,
  ) {}

  byId(id: string): Hold {
    return found(this.all.get(id), "unknown_hold", id);
  }

  place(house: House, customer: string, kind: HoldKind, seats: readonly Seat[]): Hold {
    checkPartySize(seats.length);
    house.inventory.requireFree(seats);
    const expiresAt = this.timeline.now + HOLD_TIME[kind];
    const hold: Hold = { id: this.nextId(), house, customer, kind, seats, status: "open", expiresAt, extended: false };
    this.all.set(hold.id, hold);
    this.arm(hold);
    house.inventory.assign(seats, { state: "held", hold: hold.id });
    return hold;
  }

  extend(hold: Hold): void {
    this.requireOpen(hold);
    if (hold.extended || hold.kind === "offer") {
      throw new BoxOfficeError("cannot_extend", `${hold.id} cannot be extended`);
    }
    hold.extended = true;
    hold.expiresAt += EXTENSION;
    this.arm(hold);
  }

  exchange(hold: Hold, seats: readonly Seat[]): void {
    this.requireOpen(hold);
    checkPartySize(seats.length);
    const { inventory } = hold.house;
    inventory.requireFree(seats.filter((seat) => !hold.seats.includes(seat)));
    const givenUp = hold.seats.filter((seat) => !seats.includes(seat));
    hold.seats = seats;
    inventory.assign(seats, { state: "held", hold: hold.id });
    // Last, since the waiting list is served the moment that seats come free.
    inventory.vacate(givenUp);
  }

  release(hold: Hold): void {
    this.requireOpen(hold);
    this.end(hold, "released");
  }

  /** Keeps the hold as it is until `resume` or `sell`. */
  suspend(hold: Hold): void {
    this.requireOpen(hold);
    hold.status = "paying";
  }

  resume(hold: Hold): void {
    hold.status = "open";
    if (hold.expiresAt <= this.timeline.now) this.expire(hold);
  }

  sell(hold: Hold, order: string): void {
    hold.status = "sold";
    this.timeline.cancel(hold.timer);
    hold.house.inventory.assign(hold.seats, { state: "sold", order });
  }

  private requireOpen(hold: Hold): void {
    if (hold.status === "paying") {
      throw new BoxOfficeError("payment_under_way", `${hold.id} is being paid for`);
    }
    if (hold.status !== "open") {
      throw new BoxOfficeError("hold_ended", `${hold.id} is ${hold.status}`);
    }
  }

  private arm(hold: Hold): void {
    this.timeline.cancel(hold.timer);
    hold.timer = this.timeline.schedule(hold.expiresAt, () => {
      // A deadline that passes during a payment is left to `resume`.
      if (hold.status === "open") this.expire(hold);
    });
  }

  private expire(hold: Hold): void {
    this.outbox.post(hold.customer, { kind: "expired", hold: hold.id });
    this.end(hold, "expired");
  }

  private end(hold: Hold, status: "released" | "expired"): void {
    hold.status = status;
    this.timeline.cancel(hold.timer);
    hold.house.inventory.vacate(hold.seats);
  }
}
