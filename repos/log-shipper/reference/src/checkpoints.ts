import { Store } from "./ports";

const FORMAT = 2;

export interface Position {
  readonly generation: number;
  readonly offset: number;
}

interface Saved {
  format: number;
  files: Record<string, Position>;
}

/** The saved position of each file. */
export class Checkpoints {
  private text: string | undefined;
  private files: Record<string, Position> = {};

  constructor(private readonly store: Store) {
    this.text = store.load();
    if (this.text !== undefined) {
      const saved = JSON.parse(this.text) as Saved;
      if (saved.format !== FORMAT) {
        throw new Error(`the saved positions have format ${saved.format}, not ${FORMAT}`);
      }
      this.files = saved.files;
    }
  }

  of(key: string): Position {
    return this.files[key] ?? { generation: 0, offset: 0 };
  }

  /** Files that are not named are forgotten. The store is written only if something has changed. */
  replace(files: Record<string, Position>): void {
    const text = JSON.stringify({ format: FORMAT, files });
    if (text !== this.text) {
      this.store.save(text);
      this.text = text;
      this.files = files;
    }
  }
}
