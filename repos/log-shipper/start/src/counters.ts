export interface Counts {
  read: number;
  filtered: number;
  accepted: number;
  givenUp: number;
}

const NONE: Readonly<Counts> = { read: 0, filtered: 0, accepted: 0, givenUp: 0 };

/** Entries by service, since this shipper started. */
export class Counters {
  private readonly services = new Map<string, Counts>();

  add(service: string, what: keyof Counts): void {
    const counts = this.of(service);
    counts[what] += 1;
    this.services.set(service, counts);
  }

  of(service: string): Counts {
    return { ...(this.services.get(service) ?? NONE) };
  }

  /** In the text format that the monitoring scrapes. */
  render(backlog: number): string {
    const lines = [...this.services].flatMap(([service, counts]) =>
      Object.entries(counts).map(
        ([outcome, count]) => `shipper_entries_total{service=${JSON.stringify(service)},outcome="${outcome}"} ${count}`,
      ),
    );
    return [...lines.sort(), `shipper_backlog ${backlog}`, ""].join("\n");
  }
}
