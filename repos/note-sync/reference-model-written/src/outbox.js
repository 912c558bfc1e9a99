import { composePatches } from './operations.js';

/** This device's operations, oldest first, until the server is known to have them. */
export class Outbox {
  #operations;
  #lastSeq;
  /** The server may have the operations up to this one, so they must never change. */
  #sentSeq;
  #awaited = new Set();

  /** Older versions did not save `sentSeq`, so any of their operations may have been sent. */
  constructor({ operations = [], lastSeq = 0, sentSeq = lastSeq } = {}) {
    this.#operations = operations;
    this.#lastSeq = lastSeq;
    this.#sentSeq = sentSeq;
  }

  get size() {
    return this.#operations.length;
  }

  /** The ids of the notes that the push under way names. */
  get awaited() {
    return this.#awaited;
  }

  add(noteId, kind, patch = null) {
    const last = this.#operations.at(-1);
    if (kind === 'edit' && last?.noteId === noteId && last.seq > this.#sentSeq) {
      last.patch = composePatches(last.patch, patch);
    } else {
      this.#operations.push({ seq: ++this.#lastSeq, noteId, kind, patch });
    }
  }

  forNote(noteId) {
    return this.#operations.filter((operation) => operation.noteId === noteId);
  }

  noteIds() {
    return this.#operations.map((operation) => operation.noteId);
  }

  /** The oldest operations, for a request. */
  claim(limit) {
    const batch = this.#operations.slice(0, limit);
    this.#sentSeq = Math.max(this.#sentSeq, batch.at(-1).seq);
    this.#awaited = new Set(batch.map((operation) => operation.noteId));
    return structuredClone(batch);
  }

  /** The request is over, one way or the other. */
  release() {
    this.#awaited = new Set();
  }

  /** Forgets all operations up to and including `seq`. */
  acknowledge(seq) {
    this.#operations = this.#operations.filter((operation) => operation.seq > seq);
  }

  /** Forgets the note's operations up to and including `seq`. */
  settle(noteId, seq) {
    this.#operations = this.#operations.filter((operation) => operation.noteId !== noteId || operation.seq > seq);
  }

  toJSON() {
    return { operations: this.#operations, lastSeq: this.#lastSeq, sentSeq: this.#sentSeq };
  }
}
