/** This device's operations, oldest first, until the server is known to have them. */
export class Outbox {
  #operations;
  #lastSeq;
  #claimedSeq = 0;

  constructor({ operations = [], lastSeq = 0 } = {}) {
    this.#operations = operations;
    this.#lastSeq = lastSeq;
  }

  get size() {
    return this.#operations.length;
  }

  add(noteId, kind, patch = null) {
    this.#operations.push({ seq: ++this.#lastSeq, noteId, kind, patch });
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
    this.#claimedSeq = batch.at(-1).seq;
    return structuredClone(batch);
  }

  release() {
    this.#claimedSeq = 0;
  }

  /** Forgets the note's operations up to and including `seq`. */
  settle(noteId, seq) {
    this.#operations = this.#operations.filter((operation) => operation.noteId !== noteId || operation.seq > seq);
  }

  toJSON() {
    return { operations: this.#operations, lastSeq: this.#lastSeq };
  }
}
