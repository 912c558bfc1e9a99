/** Runs an asynchronous task on demand, never twice at once. */
export class Lane {
  #task;
  #current = null;

  constructor(task) {
    this.#task = task;
  }

  run() {
    this.#current = Promise.allSettled([this.#current]).then(() => this.#task());
    return this.#current;
  }
}
