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
    this.#jobs.set(id, { id, payload, attempts: 0, dueAt: this.#clock.now(), running: false });
    return id;
  }

  nextDueAt() {
    const times = this.#waiting().map((job) => job.dueAt);
    return times.length === 0 ? null : times.reduce((a, b) => Math.min(a, b));
  }

  async runDue() {
    const now = this.#clock.now();
    const due = this.#waiting()
      .filter((job) => job.dueAt <= now)
      .sort((a, b) => a.dueAt - b.dueAt || a.id - b.id)
      .map((job) => ({ job, attempts: job.attempts }));

    for (const { job, attempts } of due) {
      // An overlapping call has started this attempt, so the job is running, finished or rescheduled.
      if (job.attempts !== attempts) continue;

      job.attempts += 1;
      job.running = true;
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

  #waiting() {
    return [...this.#jobs.values()].filter((job) => !job.running);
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
