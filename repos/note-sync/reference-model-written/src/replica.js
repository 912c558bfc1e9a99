/** What this device knows of the server's records. */
export class Replica {
  #records;
  #cursor;

  constructor({ records = [], cursor = 0 } = {}) {
    this.#records = new Map(records.map((record) => [record.id, record]));
    this.#cursor = cursor;
  }

  get cursor() {
    return this.#cursor;
  }

  ids() {
    return [...this.#records.keys()];
  }

  content(id) {
    return this.#records.get(id)?.content;
  }

  accept({ id, revision, content }) {
    const known = this.#records.get(id);
    if (known && known.revision >= revision) return;
    this.#records.set(id, { id, revision, content });
  }

  /**
   * Notes that the change feed has been read as far as `cursor`, and forgets the deletions before it.
   * Those of the `awaited` notes are kept, since a reply on its way may hold an older state of them.
   */
  advance(cursor, awaited = new Set()) {
    this.#cursor = cursor;
    for (const { id, revision, content } of this.#records.values()) {
      if (content === null && revision <= cursor && !awaited.has(id)) this.#records.delete(id);
    }
  }

  toJSON() {
    return { records: [...this.#records.values()], cursor: this.#cursor };
  }
}
