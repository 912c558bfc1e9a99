import { Heap } from "./heap";

export interface Clock {
  /** Milliseconds. It never goes back. */
  now(): number;
}

export interface Deadline {
  readonly at: number;
  readonly serial: number;
  readonly action: () => void;
}

/** The box office's own time, which follows the clock one deadline at a time. */
export class Timeline {
  private readonly pending = new Heap<Deadline>((a, b) => (a.at === b.at ? a.serial < b.serial : a.at < b.at));
  private serial = 0;
  private moment: number;

  constructor(private readonly clock: Clock) {
    this.moment = clock.now();
  }

  get now(): number {
    return this.moment;
  }

  schedule(at: number, action: () => void): Deadline {
    const deadline = { at, serial: this.serial++, action };
    this.pending.add(deadline);
    return deadline;
  }

  cancel(deadline: Deadline | undefined): void {
    if (deadline) this.pending.remove(deadline);
  }

  /** An action may set further deadlines. Those that are due already are dealt with too. */
  catchUp(): void {
    const present = this.clock.now();
    for (let next = this.pending.peek(); next && next.at <= present; next = this.pending.peek()) {
      this.pending.remove(next);
      this.moment = next.at;
      next.action();
    }
    this.moment = present;
  }
}
