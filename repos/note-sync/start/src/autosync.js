const DEFAULTS = { typingPauseMs: 2000, pollMs: 60_000, firstRetryMs: 5000, longestRetryMs: 300_000 };

/** Calls `sync()` after a pause in typing, now and then when idle, and less and less often while it fails. */
export class AutoSync {
  #client;
  #timers;
  #options;
  #timer = null;
  #unsubscribe = null;
  #failures = 0;
  #lastError = null;

  constructor(client, { timers = globalThis, ...options } = {}) {
    this.#client = client;
    this.#timers = timers;
    this.#options = { ...DEFAULTS, ...options };
  }

  /** The line at the foot of the list. */
  get label() {
    const { pending } = this.#client.status();
    if (pending === 0) return 'All changes saved';
    if (this.#lastError === null) return 'Saving…';
    return pending === 1 ? '1 change waiting for a connection' : `${pending} changes waiting for a connection`;
  }

  start() {
    if (this.#unsubscribe) return;
    this.#unsubscribe = this.#client.onChange(() => {
      if (this.#failures === 0 && this.#client.status().pending > 0) this.#schedule(this.#options.typingPauseMs);
    });
    this.#schedule(0);
  }

  stop() {
    this.#unsubscribe?.();
    this.#unsubscribe = null;
    this.#timers.clearTimeout(this.#timer);
  }

  /** For pull to refresh, and for when the connection returns. Resolves to whether it worked. */
  async refresh() {
    try {
      await this.#client.sync();
    } catch (error) {
      this.#lastError = error;
      this.#failures += 1;
      this.#schedule(this.#retryDelay());
      return false;
    }
    this.#lastError = null;
    this.#failures = 0;
    const { pollMs, typingPauseMs } = this.#options;
    this.#schedule(this.#client.status().pending > 0 ? typingPauseMs : pollMs);
    return true;
  }

  #retryDelay() {
    const { firstRetryMs, longestRetryMs } = this.#options;
    return Math.min(firstRetryMs * 2 ** (this.#failures - 1), longestRetryMs);
  }

  #schedule(delay) {
    if (!this.#unsubscribe) return;
    this.#timers.clearTimeout(this.#timer);
    this.#timer = this.#timers.setTimeout(() => this.refresh(), delay);
  }
}
