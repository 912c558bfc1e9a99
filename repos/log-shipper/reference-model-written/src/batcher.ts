import { Batch } from "./batch";
import { Limits } from "./config";
import { Clock, Entry } from "./ports";
import { Release } from "./progress";
import { Reading } from "./tail";

interface Waiting {
  readonly entry: Entry;
  readonly release: Release;
  readonly since: number;
}

/** Gathers entries from all files until there are enough, or the first has waited long enough. */
export class Batcher {
  private readonly waiting: Waiting[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly limits: Limits,
  ) {}

  get size(): number {
    return this.waiting.length;
  }

  /** From now on the entry holds back its file's position. */
  add(entry: Entry, reading: Reading): void {
    this.waiting.push({ entry, release: reading.progress.hold(reading.span), since: this.clock.now() });
  }

  takeReady(): Batch[] {
    const batches: Batch[] = [];
    while (this.isReady()) {
      const taken = this.waiting.splice(0, this.limits.batchSize);
      const entries = taken.map(({ entry }) => entry);
      const releases = taken.map(({ release }) => release);
      batches.push(new Batch(entries, releases));
    }
    return batches;
  }

  private isReady(): boolean {
    if (this.size === 0) return false;
    return this.size >= this.limits.batchSize || this.clock.now() - this.waiting[0].since >= this.limits.lingerMs;
  }
}
