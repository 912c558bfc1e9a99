import { concat, decode } from "./utf8";

const LINE_FEED = 0x0a;

/** Text, and the bytes of the file that it came from: `start` is the first, and `end` is one past the last. */
export interface Span {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** Cuts a stream of bytes into lines. A read may stop anywhere, even inside a character. */
export class LineSplitter {
  private rest: Uint8Array = new Uint8Array(0);

  constructor(private offset: number) {}

  push(chunk: Uint8Array): Span[] {
    const lines: Span[] = [];
    let bytes = concat(this.rest, chunk);
    for (let at = bytes.indexOf(LINE_FEED); at !== -1; at = bytes.indexOf(LINE_FEED)) {
      lines.push(this.line(bytes.subarray(0, at + 1)));
      bytes = bytes.subarray(at + 1);
    }
    this.rest = bytes;
    return lines;
  }

  /** The last line, if it was left without an ending. No more bytes may follow. */
  finish(): Span[] {
    return this.rest.length > 0 ? [this.line(this.rest)] : [];
  }

  /** Offsets count the file's own bytes, since text that was not UTF-8 has another length once it is decoded. */
  private line(bytes: Uint8Array): Span {
    const start = this.offset;
    this.offset += bytes.length;
    return { text: decode(bytes).replace(/^\uFEFF/, "").replace(/\r?\n$/, ""), start, end: this.offset };
  }
}
