import { CycleError } from './errors.js';
import { fingerprint } from './fingerprint.js';

/**
 * Remembers the results of queries, and what each one read. A query is run again only if something
 * that it read has changed; if its result is then the same, those that read it are left alone.
 */
export class Graph {
  #nodes = new Map();
  #running = [];
  #revision = 0;

  /** Starts a round in which inputs may be set, and then queries asked. */
  advance() {
    this.#revision += 1;
  }

  set(key, value) {
    this.#store(this.#node(key, null), value);
  }

  /** The value of an input, or undefined if it has none. */
  input(key) {
    return this.#read(this.#node(key, null));
  }

  /** Turns a function of one text, or of nothing, into a query. */
  query(name, compute) {
    return (argument = '') => this.#read(this.#node(`${name}(${argument})`, () => compute(argument)));
  }

  #node(key, compute) {
    if (!this.#nodes.has(key)) {
      const print = compute ? null : fingerprint(undefined);
      this.#nodes.set(key, { key, compute, print, value: undefined, reads: null, changedAt: 0, checkedAt: 0 });
    }
    return this.#nodes.get(key);
  }

  #read(node) {
    this.#refresh(node);
    this.#running.at(-1)?.reads.add(node);
    return node.value;
  }

  #refresh(node) {
    if (!node.compute || node.checkedAt === this.#revision) return;
    if (this.#isOutdated(node)) this.#run(node);
    node.checkedAt = this.#revision;
  }

  /** Reads are checked in their order, since an early one can decide whether a later one is made at all. */
  #isOutdated(node) {
    if (node.reads === null) return true;
    for (const read of node.reads) {
      this.#refresh(read);
      // The node may have missed some rounds, because nothing asked for it or because a build failed.
      if (read.changedAt > node.checkedAt) return true;
    }
    return false;
  }

  #run(node) {
    if (this.#running.some((frame) => frame.node === node)) {
      throw new CycleError([...this.#running.map((frame) => frame.node.key), node.key]);
    }
    const frame = { node, reads: new Set() };
    this.#running.push(frame);
    try {
      this.#store(node, node.compute());
      node.reads = frame.reads;
    } finally {
      this.#running.pop();
    }
  }

  #store(node, value) {
    const print = fingerprint(value);
    if (print !== node.print) node.changedAt = this.#revision;
    node.print = print;
    node.value = value;
  }
}
