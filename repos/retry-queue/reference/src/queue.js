import { retryDelay } from './backoff.js';

export class RetryQueue {
  dead = [];
  #jobs = new Map();
  #lastId = 0;
  #clock;
  #handler;
  #policy;

  constructor({ clock, handler, maxAttempts = 5, baseDelayMs = 1000, maxDelayMs = 60_000 }) {
    this.#clock = clock;
    this.#handler = handler;
    this.#policy = { maxAttempts, baseDelayMs, maxDelayMs };
  }

  get size() {
    return this.#jobs.size;
  }

  add(payload) {
    const id = ++this.#lastId;
    this.#jobs.set(id, { id, payload, attempts: 0, running: false, dueAt: this.#clock.now() });
    return id;
  }

  nextDueAt() {
    const times = [...this.#jobs.values()].filter((job) => !job.running).map((job) => job.dueAt);
    return times.length === 0 ? null : times.reduce((a, b) => Math.min(a, b));
  }

  async runDue() {
    const now = this.#clock.now();
    const due = [...this.#jobs.values()]
      .filter((job) => job.dueAt <= now)
      .sort((a, b) => a.dueAt - b.dueAt || a.id - b.id);

    for (const job of due) {
      // An overlapping call may have reached the job since the list was made.
      if (job.running || !this.#jobs.has(job.id) || job.dueAt > now) continue;
      job.running = true;
      job.attempts += 1;
      try {
        await this.#handler(job.payload, job.attempts);
        this.#jobs.delete(job.id);
      } catch (error) {
        this.#fail(job, error);
      } finally {
        job.running = false;
      }
    }
  }

  #fail(job, error) {
    const { id, payload, attempts } = job;
    if (attempts >= this.#policy.maxAttempts) {
      this.#jobs.delete(id);
      this.dead.push({ id, payload, attempts, error });
    } else {
      job.dueAt = this.#clock.now() + retryDelay(this.#policy, attempts, error);
    }
  }
}
