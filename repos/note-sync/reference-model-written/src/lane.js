/** Runs an asynchronous task on demand, never twice at once. */
export class Lane {
  #task;
  #busy = false;
  #next = null;
  #resolveNext = null;

  constructor(task) {
    this.#task = task;
  }

  /** Settles with a run that starts no earlier than this call. The calls made during one run share the next. */
  run() {
    if (!this.#busy) return this.#start();
    this.#next ??= new Promise((resolve) => {
      this.#resolveNext = resolve;
    });
    return this.#next;
  }

  async #start() {
    this.#busy = true;
    try {
      await this.#task();
    } finally {
      const resolveNext = this.#resolveNext;
      this.#busy = false;
      this.#next = null;
      this.#resolveNext = null;
      if (resolveNext) resolveNext(this.#start());
    }
  }
}
