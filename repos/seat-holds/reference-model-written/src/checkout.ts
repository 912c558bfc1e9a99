import { found } from "./errors";
import { Hold, Holds } from "./holds";
import { Orders } from "./orders";
import { Outbox } from "./outbox";
import { counter, PAYMENT_TIME } from "./policy";
import { Bill, billFor, totalOf } from "./pricing";
import { Deadline, Timeline } from "./timeline";

interface Payment {
  readonly hold: Hold;
  readonly bill: Bill;
  readonly timer: Deadline;
  status: "pending" | "approved" | "declined" | "refunded";
  order?: string;
}

/** The card provider may answer late, more than once, or never. */
export class Checkout {
  private readonly payments = new Map<string, Payment>();
  private readonly nextId = counter("P");

  constructor(
    private readonly timeline: Timeline,
    private readonly holds: Holds,
    private readonly orders: Orders,
    private readonly outbox: Outbox,
  ) {}

  begin(hold: Hold): { id: string; pence: number } {
    this.holds.suspend(hold);
    const id = this.nextId();
    const bill = billFor(hold.seats, hold.kind, hold.house.prices);
    const timer = this.timeline.schedule(this.timeline.now + PAYMENT_TIME, () => this.decline(id));
    this.payments.set(id, { hold, bill, timer, status: "pending" });
    return { id, pence: totalOf(bill) };
  }

  /** The order, unless the approval came too late. */
  approve(id: string): string | undefined {
    const payment = this.byId(id);
    if (payment.status === "pending") {
      payment.status = "approved";
      this.timeline.cancel(payment.timer);
      payment.order = this.orders.record(payment.hold, payment.bill);
      this.holds.sell(payment.hold, payment.order);
    } else if (payment.status === "declined") {
      payment.status = "refunded";
      this.outbox.post(payment.hold.customer, { kind: "refund", pence: totalOf(payment.bill) });
    }
    return payment.order;
  }

  decline(id: string): void {
    const payment = this.byId(id);
    if (payment.status !== "pending") return;
    payment.status = "declined";
    this.timeline.cancel(payment.timer);
    this.holds.resume(payment.hold);
  }

  private byId(id: string): Payment {
    return found(this.payments.get(id), "unknown_payment", id);
  }
}
