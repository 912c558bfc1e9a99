import { Checkout } from "./checkout";
import { BoxOfficeError, found } from "./errors";
import { Hold, Holds, HoldStatus } from "./holds";
import { Orders } from "./orders";
import { Notice, Outbox } from "./outbox";
import { Availability, Performance } from "./performance";
import { Channel, checkPartySize } from "./policy";
import { Prices } from "./pricing";
import { Clock, Timeline } from "./timeline";
import { idsOf, RowPlan, Venue } from "./venue";

export interface HoldView {
  id: string;
  customer: string;
  seats: string[];
  status: HoldStatus;
  expiresAt: number;
}

function viewOf({ id, customer, seats, status, expiresAt }: Hold): HoldView {
  return { id, customer, seats: idsOf(seats), status, expiresAt };
}

export class BoxOffice {
  private readonly performances = new Map<string, Performance>();
  private readonly venue: Venue;
  private readonly timeline: Timeline;
  private readonly outbox: Outbox;
  private readonly holds: Holds;
  private readonly orders: Orders;
  private readonly checkout: Checkout;

  constructor(plan: readonly RowPlan[], clock: Clock) {
    this.venue = new Venue(plan);
    this.timeline = new Timeline(clock);
    this.outbox = new Outbox(this.timeline);
    this.holds = new Holds(this.timeline, this.outbox);
    this.orders = new Orders(this.outbox);
    this.checkout = new Checkout(this.timeline, this.holds, this.orders, this.outbox);
  }

  putOnSale(show: string, prices: Prices): void {
    if (this.performances.has(show)) {
      throw new BoxOfficeError("bad_request", `${show} is on sale already`);
    }
    this.performances.set(show, new Performance(this.venue, { ...prices }, this.holds, this.outbox));
  }

  seatMap(show: string): Record<string, string> {
    return this.performance(show).seatMap();
  }

  availability(show: string): Availability[] {
    return this.performance(show).availability();
  }

  block(show: string, seats: readonly string[]): void {
    this.performance(show).block(this.venue.lookUp(seats));
  }

  unblock(show: string, seats: readonly string[]): void {
    this.performance(show).unblock(this.venue.lookUp(seats));
  }

  holdSeats(show: string, customer: string, seats: readonly string[], channel: Channel = "web"): HoldView {
    return viewOf(this.holds.place(this.performance(show), customer, channel, this.venue.lookUp(seats)));
  }

  holdBest(show: string, customer: string, band: string, size: number, channel: Channel = "web"): HoldView {
    const performance = this.performance(show);
    checkPartySize(size);
    const seats = performance.finder.best(band, size);
    if (!seats) {
      throw new BoxOfficeError("no_room", `${band} has no ${size} seats together`);
    }
    return viewOf(this.holds.place(performance, customer, channel, seats));
  }

  inspect(hold: string): HoldView {
    return viewOf(this.hold(hold));
  }

  extend(hold: string): HoldView {
    this.holds.extend(this.hold(hold));
    return this.inspect(hold);
  }

  exchange(hold: string, seats: readonly string[]): HoldView {
    this.holds.exchange(this.hold(hold), this.venue.lookUp(seats));
    return this.inspect(hold);
  }

  release(hold: string): void {
    this.holds.release(this.hold(hold));
  }

  pay(hold: string): { id: string; pence: number } {
    return this.checkout.begin(this.hold(hold));
  }

  approve(payment: string): string | undefined {
    this.timeline.catchUp();
    return this.checkout.approve(payment);
  }

  decline(payment: string): void {
    this.timeline.catchUp();
    this.checkout.decline(payment);
  }

  returnTickets(order: string, seats?: readonly string[]): number {
    this.timeline.catchUp();
    return this.orders.takeBack(order, seats);
  }

  joinWaitlist(show: string, customer: string, band: string, size: number): void {
    this.performance(show).waitlist.join({ customer, band, size });
  }

  leaveWaitlist(show: string, customer: string): void {
    this.performance(show).waitlist.leave(customer);
  }

  waiting(show: string): string[] {
    return this.performance(show).waitlist.customers;
  }

  /** Those since the last call. */
  notices(): Notice[] {
    this.timeline.catchUp();
    return this.outbox.collect();
  }

  private performance(show: string): Performance {
    this.timeline.catchUp();
    return found(this.performances.get(show), "unknown_performance", show);
  }

  private hold(id: string): Hold {
    this.timeline.catchUp();
    return this.holds.byId(id);
  }
}
