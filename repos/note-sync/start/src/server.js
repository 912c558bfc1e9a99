import { ProtocolError } from './errors.js';
import { applyOperation } from './operations.js';

export const MAX_BATCH = 20;

/**
 * One account's notes. A record is `{ id, revision, content, seen }`. Revisions rise across the
 * whole account, and `seen` has, by device, the last operation that the content reflects.
 */
export class Server {
  #records = new Map();
  #lastSeq = new Map();
  #revision = 0;
  #pageSize;

  constructor({ pageSize = 50 } = {}) {
    this.#pageSize = pageSize;
  }

  /** Returns the present record of each note that the operations name. */
  push({ deviceId, operations }) {
    this.#checkBatch(operations);
    for (const operation of operations) {
      if (operation.seq <= (this.#lastSeq.get(deviceId) ?? 0)) continue;
      this.#lastSeq.set(deviceId, operation.seq);
      this.#apply(deviceId, operation);
    }
    const ids = new Set(operations.map((operation) => operation.noteId));
    const records = [...ids].map((id) => this.#records.get(id)).filter(Boolean);
    return structuredClone({ records });
  }

  /** The records whose revision is above `cursor`, and the cursor for the next request. */
  pull({ cursor }) {
    if (!Number.isInteger(cursor) || cursor < 0 || cursor > this.#revision) {
      throw new ProtocolError(`unknown cursor ${cursor}`);
    }
    const changed = [...this.#records.values()]
      .filter((record) => record.revision > cursor)
      .sort((a, b) => a.revision - b.revision);
    const records = changed.slice(0, this.#pageSize);
    return structuredClone({
      records,
      cursor: records.at(-1)?.revision ?? cursor,
      more: changed.length > records.length,
    });
  }

  /** For the web view and for support: a note's content, or null. */
  inspect(id) {
    return structuredClone(this.#records.get(id)?.content ?? null);
  }

  usage() {
    const live = [...this.#records.values()].filter((record) => record.content);
    return {
      notes: live.length,
      bytes: live.reduce((sum, { content }) => sum + Buffer.byteLength(content.title + content.body), 0),
      devices: [...this.#lastSeq.keys()].sort(),
    };
  }

  #checkBatch(operations) {
    if (operations.length === 0 || operations.length > MAX_BATCH) {
      throw new ProtocolError(`a push holds 1 to ${MAX_BATCH} operations`);
    }
    let previous = 0;
    for (const { seq } of operations) {
      if (!Number.isInteger(seq) || seq <= previous) throw new ProtocolError('operations are out of order');
      previous = seq;
    }
  }

  #apply(deviceId, operation) {
    const before = this.#records.get(operation.noteId);
    const content = applyOperation(before?.content, operation);
    if (content === undefined || before?.content === null) return;
    this.#records.set(operation.noteId, {
      id: operation.noteId,
      revision: ++this.#revision,
      content,
      seen: { ...before?.seen, [deviceId]: operation.seq },
    });
  }
}
