import { fingerprint } from './fingerprint.js';

/** The folders that a path lies in. */
function foldersOf(path) {
  const parts = path.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** Makes the output folder hold a given set of files, touching as few as it can. */
export class Publisher {
  #output;
  /** What is in the output now. It is updated after each call, so that it is still true if the next one throws. */
  #prints = new Map();

  constructor(output) {
    this.#output = output;
  }

  /**
   * `files` maps paths to texts. New files go up before old ones come down, so that no link is ever dead.
   * The exception is an old file that is in the way, because one name cannot be both a file and a folder.
   */
  publish(files) {
    const removed = [...this.#prints.keys()].filter((path) => !files.has(path));
    const folders = new Set([...files.keys()].flatMap(foldersOf));
    const isInTheWay = (path) => folders.has(path) || foldersOf(path).some((folder) => files.has(folder));

    for (const path of removed) {
      if (isInTheWay(path)) this.#remove(path);
    }

    const written = [];
    for (const [path, text] of files) {
      const print = fingerprint(text);
      if (this.#prints.get(path) === print) continue;
      this.#output.write(path, text);
      this.#prints.set(path, print);
      written.push(path);
    }

    for (const path of removed) {
      if (this.#prints.has(path)) this.#remove(path);
    }
    return { written: written.sort(), removed: removed.sort() };
  }

  #remove(path) {
    this.#output.remove(path);
    this.#prints.delete(path);
  }
}
