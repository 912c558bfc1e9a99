import { Position } from "./checkpoints";
import { Limits, Source } from "./config";
import { LineSplitter, Span } from "./lines";
import { LineJoiner } from "./multiline";
import { FileInfo, Ports } from "./ports";
import { Progress } from "./progress";

/** A complete entry, as it stands in its file. */
export interface Reading {
  readonly id: string;
  readonly source: Source;
  readonly span: Span;
  readonly progress: Progress;
}

/** Follows one file, whatever its name is at the moment. */
export class Tail {
  private readonly joiner: LineJoiner;
  private progress: Progress;
  /** How much of this generation has been read, by this shipper or an earlier one. */
  private seen: number;
  /** Where entries ended because the file had stopped growing. They must end there when they are read again. */
  private cuts: Set<number>;
  private splitter: LineSplitter;
  private generation: number;
  private readTo: number;
  private grewAt: number;

  constructor(
    private readonly key: string,
    private readonly source: Source,
    from: Position,
    private readonly ports: Ports,
    private readonly limits: Limits,
  ) {
    this.joiner = new LineJoiner(source.firstLine);
    this.progress = new Progress(from.offset);
    this.splitter = new LineSplitter(from.offset);
    this.generation = from.generation;
    this.readTo = from.offset;
    this.seen = from.seen;
    this.cuts = new Set(from.cuts);
    this.grewAt = ports.clock.now();
  }

  get position(): Position {
    return { generation: this.generation, offset: this.progress.position, seen: this.seen, cuts: this.cutsAhead() };
  }

  /** What was left of the old generation, if the file has been emptied. */
  checkLength(file: FileInfo): Reading[] {
    if (file.size >= this.seen) return [];
    const remains = this.finish();
    this.generation += 1;
    this.readTo = 0;
    this.splitter = new LineSplitter(0);
    this.seen = 0;
    this.cuts = new Set<number>();
    // Entries of the old generation keep the old progress, so that their answers cannot move the new position.
    this.progress = new Progress(0);
    return remains;
  }

  read(file: FileInfo): Reading[] {
    const now = this.ports.clock.now();
    if (file.size === this.readTo) {
      return now - this.grewAt >= this.limits.settleMs ? this.readings(this.settle()) : [];
    }
    const chunk = this.ports.disk.read(file.path, this.readTo, this.limits.readBytes);
    this.readTo += chunk.length;
    this.seen = Math.max(this.seen, this.readTo);
    this.grewAt = now;
    return this.readings(this.join(this.splitter.push(chunk)));
  }

  /** All that has been read and is not yet part of a complete entry. */
  finish(): Reading[] {
    return this.readings([...this.join(this.splitter.finish()), ...this.joiner.flush()]);
  }

  private settle(): Span[] {
    const spans = this.joiner.flush();
    if (spans.length > 0) {
      this.cuts = new Set([...this.cutsAhead(), ...spans.map((span) => span.end)]);
    }
    return spans;
  }

  private cutsAhead(): number[] {
    const offset = this.progress.position;
    return [...this.cuts].filter((cut) => cut > offset);
  }

  private join(lines: Span[]): Span[] {
    return lines.flatMap((line) => {
      const complete = this.joiner.push(line);
      return this.cuts.has(line.end) ? [...complete, ...this.joiner.flush()] : complete;
    });
  }

  private readings(spans: Span[]): Reading[] {
    const { key, generation, source, progress } = this;
    return spans.map((span) => ({ id: `${key}.${generation}:${span.start}`, source, span, progress }));
  }
}
