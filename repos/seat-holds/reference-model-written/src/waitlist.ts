import { BoxOfficeError } from "./errors";
import { SeatFinder } from "./finder";
import { Holds, House } from "./holds";
import { Outbox } from "./outbox";
import { checkPartySize } from "./policy";
import { idsOf } from "./venue";

export interface Party {
  readonly customer: string;
  readonly band: string;
  readonly size: number;
}

export class Waitlist {
  private parties: Party[] = [];

  constructor(
    private readonly house: House,
    private readonly finder: SeatFinder,
    private readonly holds: Holds,
    private readonly outbox: Outbox,
  ) {
    house.inventory.changes.subscribe(({ state }) => {
      if (state === "free") this.serve();
    });
  }

  get customers(): string[] {
    return this.parties.map((party) => party.customer);
  }

  join(party: Party): void {
    checkPartySize(party.size);
    this.house.venue.rowsIn(party.band);
    if (this.customers.includes(party.customer)) {
      throw new BoxOfficeError("already_waiting", `${party.customer} is on the list`);
    }
    this.parties = [...this.parties, party];
    this.tryToSeat(party);
  }

  leave(customer: string): void {
    this.parties = this.parties.filter((party) => party.customer !== customer);
  }

  private serve(): void {
    for (const party of this.parties) {
      this.tryToSeat(party);
    }
  }

  private tryToSeat(party: Party): void {
    const seats = this.finder.best(party.band, party.size);
    if (!seats) return;
    this.leave(party.customer);
    const { id, expiresAt } = this.holds.place(this.house, party.customer, "offer", seats);
    this.outbox.post(party.customer, { kind: "offer", hold: id, seats: idsOf(seats), expiresAt });
  }
}
