import { Span } from "./lines";

export type Release = () => void;

/** How much of one generation of a file need never be read again. */
export class Progress {
  private readonly held = new Set<Span>();

  constructor(private furthest: number) {}

  get position(): number {
    const [oldest] = this.held;
    return oldest ? oldest.start : this.furthest;
  }

  /** Keeps the position from passing this span until it is released. Spans are held in the order of the file. */
  hold(span: Span): Release {
    this.held.add(span);
    return () => {
      this.held.delete(span);
      this.pass(span);
    };
  }

  pass(span: Span): void {
    this.furthest = Math.max(this.furthest, span.end);
  }
}
