/** Runs an asynchronous task on demand, never twice at once. */
export class Lane {
  #task;
  #current = null;
  #queued = null;

  constructor(task) {
    this.#task = task;
  }

  /** Settles with a run that starts no earlier than this call. */
  run() {
    if (this.#queued) return this.#queued;
    if (!this.#current) return this.#start();
    this.#queued = Promise.allSettled([this.#current]).then(() => {
      this.#queued = null;
      return this.#start();
    });
    return this.#queued;
  }

  #start() {
    this.#current = this.#task().finally(() => {
      this.#current = null;
    });
    return this.#current;
  }
}
