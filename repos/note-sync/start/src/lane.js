/** Runs an asynchronous task on demand, never twice at once. */
export class Lane {
  #task;
  #current = null;

  constructor(task) {
    this.#task = task;
  }

  run() {
    this.#current ??= this.#task().finally(() => {
      this.#current = null;
    });
    return this.#current;
  }
}
