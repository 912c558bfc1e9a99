import { Timeline } from "./timeline";

export type Message =
  | { kind: "offer"; hold: string; seats: string[]; expiresAt: number }
  | { kind: "expired"; hold: string }
  | { kind: "tickets"; order: string; seats: string[] }
  | { kind: "refund"; pence: number };

export type Notice = Message & { customer: string; at: number };

/** What customers must be told. The mailer collects it. */
export class Outbox {
  private notices: Notice[] = [];

  constructor(private readonly timeline: Timeline) {}

  post(customer: string, message: Message): void {
    this.notices.push({ ...message, customer, at: this.timeline.now });
  }

  collect(): Notice[] {
    const collected = this.notices;
    this.notices = [];
    return collected;
  }
}
