import { Store } from "./ports";

const FORMAT = 2;

/** Where a new shipper starts to read. */
interface Start {
  readonly generation: number;
  readonly offset: number;
}

/** What is known of the bytes that it will read again. */
interface Ahead {
  /** How much of this generation has been read. A shorter file has been emptied. */
  readonly seen: number;
  /** The ends of the entries that were complete because the file had stopped growing. */
  readonly cuts: readonly number[];
}

export type Position = Start & Ahead;

interface Saved {
  format: number;
  files: Record<string, Start>;
  /** Only for files that have been read beyond their offsets. Earlier releases did not save it. */
  ahead?: Record<string, Ahead>;
}

/** The saved position of each file. */
export class Checkpoints {
  private text: string | undefined;
  private saved: Saved = { format: FORMAT, files: {} };

  constructor(private readonly store: Store) {
    this.text = store.load();
    if (this.text !== undefined) {
      const saved = JSON.parse(this.text) as Saved;
      if (saved.format !== FORMAT) {
        throw new Error(`the saved positions have format ${saved.format}, not ${FORMAT}`);
      }
      this.saved = saved;
    }
  }

  of(key: string): Position {
    const { generation, offset } = this.saved.files[key] ?? { generation: 0, offset: 0 };
    const ahead = this.saved.ahead?.[key];
    return { generation, offset, seen: ahead?.seen ?? offset, cuts: ahead?.cuts ?? [] };
  }

  /** Files that are not named are forgotten. The store is written only if something has changed. */
  replace(positions: Record<string, Position>): void {
    const files: Record<string, Start> = {};
    const ahead: Record<string, Ahead> = {};
    for (const [key, { generation, offset, seen, cuts }] of Object.entries(positions)) {
      files[key] = { generation, offset };
      if (seen > offset) {
        ahead[key] = { seen, cuts };
      }
    }
    const saved: Saved = { format: FORMAT, files };
    if (Object.keys(ahead).length > 0) {
      saved.ahead = ahead;
    }
    const text = JSON.stringify(saved);
    if (text !== this.text) {
      this.store.save(text);
      this.text = text;
      this.saved = saved;
    }
  }
}
