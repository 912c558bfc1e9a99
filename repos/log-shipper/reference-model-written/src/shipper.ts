import { Batcher } from "./batcher";
import { Checkpoints } from "./checkpoints";
import { Config, configFrom, Options, Source } from "./config";
import { Counters, Counts } from "./counters";
import { discover } from "./discovery";
import { describe } from "./formats";
import { Health, Status } from "./health";
import { reaches } from "./levels";
import { Ports } from "./ports";
import { redact } from "./redact";
import { Sender } from "./sender";
import { Reading, Tail } from "./tail";

export class Shipper {
  private readonly config: Config;
  private readonly checkpoints: Checkpoints;
  private readonly batcher: Batcher;
  private readonly health: Health;
  private readonly sender: Sender;
  private readonly counters = new Counters();
  private readonly tails = new Map<string, Tail>();

  constructor(
    options: Options,
    private readonly ports: Ports,
  ) {
    this.config = configFrom(options);
    this.checkpoints = new Checkpoints(ports.store);
    this.batcher = new Batcher(ports.clock, this.config.limits);
    this.health = new Health(ports.clock);
    this.sender = new Sender(ports, this.config.limits, this.counters, this.health);
  }

  /** Entries that are waiting to be sent, or for an answer. */
  get backlog(): number {
    return this.batcher.size + this.sender.size;
  }

  get status(): Status {
    return this.health.status;
  }

  counts(service: string): Counts {
    return this.counters.of(service);
  }

  metrics(): string {
    return this.counters.render(this.backlog);
  }

  tick(): void {
    this.readFiles();
    this.sender.enqueue(this.batcher.takeReady());
    // A new generation must be on record before the collector sees any of its ids.
    this.checkpoints.replace(Object.fromEntries([...this.tails].map(([key, tail]) => [key, tail.position])));
    this.sender.sendDue();
  }

  private readFiles(): void {
    const found = discover(this.ports.disk, this.config.sources);
    for (const [key, tail] of this.tails) {
      if (!found.has(key)) {
        this.admit(tail.finish());
        this.tails.delete(key);
      }
    }
    for (const [key, { file, source }] of found) {
      const tail = this.tailFor(key, source);
      this.admit(tail.checkLength(file));
      if (this.backlog < this.config.limits.maxBacklog) {
        this.admit(tail.read(file));
      }
    }
  }

  private tailFor(key: string, source: Source): Tail {
    let tail = this.tails.get(key);
    if (!tail) {
      tail = new Tail(key, source, this.checkpoints.of(key), this.ports, this.config.limits);
      this.tails.set(key, tail);
    }
    return tail;
  }

  private admit(readings: readonly Reading[]): void {
    for (const reading of readings) {
      const { id, source, span } = reading;
      const description = describe(span.text, source.format);
      this.counters.add(source.service, "read");
      if (span.text.trim() !== "" && reaches(description.level, source.minLevel)) {
        this.batcher.add({ id, service: source.service, ...description, text: redact(span.text) }, reading);
      } else {
        this.counters.add(source.service, "filtered");
        reading.progress.pass(span);
      }
    }
  }
}
