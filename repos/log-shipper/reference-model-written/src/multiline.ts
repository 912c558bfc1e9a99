import { Span } from "./lines";

/** Joins the lines of one entry, such as a message and its stack trace. */
export class LineJoiner {
  private open?: Span;

  constructor(private readonly firstLine: RegExp | undefined) {}

  /** The entries that this line completes. */
  push(line: Span): Span[] {
    if (!this.firstLine) {
      return [line];
    }
    if (this.open && !this.firstLine.test(line.text)) {
      this.open = { text: `${this.open.text}\n${line.text}`, start: this.open.start, end: line.end };
      return [];
    }
    const complete = this.flush();
    this.open = line;
    return complete;
  }

  flush(): Span[] {
    const complete = this.open ? [this.open] : [];
    this.open = undefined;
    return complete;
  }
}
