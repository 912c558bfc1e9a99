import { Level } from "./levels";

export interface FileInfo {
  readonly path: string;
  readonly inode: number;
  readonly born: number;
  readonly size: number;
}

export interface Disk {
  list(): FileInfo[];
  /** At most `length` bytes. */
  read(path: string, offset: number, length: number): Uint8Array;
}

/** One small document, which is replaced in one step. */
export interface Store {
  load(): string | undefined;
  save(text: string): void;
}

export interface Entry {
  readonly id: string;
  readonly service: string;
  readonly level: Level;
  readonly trace?: string;
  readonly text: string;
}

export type Answer = "accepted" | "busy" | "too_large";

export interface Collector {
  /** `answer` is called once, at some time after `send` has returned. */
  send(entries: readonly Entry[], answer: (answer: Answer) => void): void;
}

export interface Clock {
  now(): number;
}

export interface Ports {
  readonly disk: Disk;
  readonly store: Store;
  readonly collector: Collector;
  readonly clock: Clock;
}
