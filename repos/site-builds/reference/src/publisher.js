import { fingerprint } from './fingerprint.js';

/** Makes the output folder hold a given set of files, touching as few as it can. */
export class Publisher {
  #output;
  #prints = new Map();

  constructor(output) {
    this.#output = output;
  }

  /** `files` maps paths to texts. New files go up before old ones come down, so that no link is ever dead. */
  publish(files) {
    const written = [];
    for (const [path, text] of files) {
      const print = fingerprint(text);
      if (this.#prints.get(path) === print) continue;
      this.#output.write(path, text);
      this.#prints.set(path, print);
      written.push(path);
    }

    const removed = [...this.#prints.keys()].filter((path) => !files.has(path));
    for (const path of removed) {
      this.#output.remove(path);
      this.#prints.delete(path);
    }
    return { written: written.sort(), removed: removed.sort() };
  }
}
