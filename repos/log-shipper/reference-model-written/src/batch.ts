import { Entry } from "./ports";
import { Release } from "./progress";

/** Entries that travel in one request. */
export class Batch {
  /** How often the collector has been too busy for it. */
  refusals = 0;
  notBefore = 0;

  constructor(
    readonly entries: readonly Entry[],
    private readonly releases: readonly Release[],
  ) {}

  get size(): number {
    return this.entries.length;
  }

  /** It will not be sent again. */
  settle(): void {
    for (const release of this.releases) {
      release();
    }
  }

  halves(): [Batch, Batch] {
    const middle = Math.ceil(this.size / 2);
    return [
      new Batch(this.entries.slice(0, middle), this.releases.slice(0, middle)),
      new Batch(this.entries.slice(middle), this.releases.slice(middle)),
    ];
  }
}
