import { Batch } from "./batch";
import { Limits } from "./config";
import { Counters } from "./counters";
import { Health } from "./health";
import { Answer, Ports } from "./ports";

/** Keeps a few requests under way, and deals with the answers. */
export class Sender {
  private readonly queue: Batch[] = [];
  private readonly inFlight = new Set<Batch>();

  constructor(
    private readonly ports: Ports,
    private readonly limits: Limits,
    private readonly counters: Counters,
    private readonly health: Health,
  ) {}

  /** In entries. */
  get size(): number {
    return [...this.queue, ...this.inFlight].reduce((sum, batch) => sum + batch.size, 0);
  }

  enqueue(batches: readonly Batch[]): void {
    this.queue.push(...batches);
  }

  sendDue(): void {
    const now = this.ports.clock.now();
    while (this.inFlight.size < this.limits.maxInFlight) {
      const place = this.queue.findIndex((batch) => batch.notBefore <= now);
      if (place === -1) return;
      const [batch] = this.queue.splice(place, 1);
      this.inFlight.add(batch);
      this.health.sent();
      this.ports.collector.send(batch.entries, (answer) => this.answered(batch, answer));
    }
  }

  private answered(batch: Batch, answer: Answer): void {
    this.inFlight.delete(batch);
    this.health.answered(answer);
    if (answer === "busy") {
      batch.notBefore = this.ports.clock.now() + this.wait(batch.refusals++);
      this.queue.unshift(batch);
    } else if (answer === "too_large" && batch.size > 1) {
      this.queue.unshift(...batch.halves());
    } else {
      for (const entry of batch.entries) {
        this.counters.add(entry.service, answer === "accepted" ? "accepted" : "givenUp");
      }
      batch.settle();
    }
  }

  private wait(earlierRefusals: number): number {
    return Math.min(this.limits.firstRetryMs * 2 ** earlierRefusals, this.limits.longestRetryMs);
  }
}
