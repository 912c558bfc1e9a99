import { Answer, Clock } from "./ports";

const STALLED_AFTER = 5 * 60_000;
const STRUGGLING_AFTER = 3;

export type Status = "ok" | "struggling" | "stalled";

/** What the readiness probe is told. */
export class Health {
  private refusalsInARow = 0;
  private waitingSince?: number;

  constructor(private readonly clock: Clock) {}

  get status(): Status {
    if (this.waitingSince !== undefined && this.clock.now() - this.waitingSince >= STALLED_AFTER) {
      return "stalled";
    }
    return this.refusalsInARow >= STRUGGLING_AFTER ? "struggling" : "ok";
  }

  sent(): void {
    this.waitingSince ??= this.clock.now();
  }

  answered(answer: Answer): void {
    if (answer === "busy") {
      this.refusalsInARow += 1;
    } else {
      this.refusalsInARow = 0;
      this.waitingSince = undefined;
    }
  }
}
