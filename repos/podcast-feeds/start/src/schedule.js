const HOUR = 60 * 60 * 1000;
const DAY = 24 * HOUR;
const SAMPLE = 8;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The median time between the show's latest episodes, or null if there are too few. */
export function cadence(episodes) {
  const dated = episodes.filter((episode) => episode.publishedAt !== null && !episode.trailer);
  const times = dated.slice(0, SAMPLE).map((episode) => episode.publishedAt);
  const gaps = times.slice(1).map((time, index) => times[index] - time);
  return gaps.length < 2 ? null : gaps.sort((a, b) => a - b)[Math.floor(gaps.length / 2)];
}

function usualWait(show) {
  if (show.details.complete) return 30 * DAY;
  return clamp((cadence(show.listed()) ?? 7 * DAY) / 24, HOUR, DAY);
}

/** When each show is next to be refreshed, and how its last refreshes went. */
export class Schedule {
  #entries = new WeakMap();
  #clock;

  constructor(clock) {
    this.#clock = clock;
  }

  succeeded(show) {
    this.#entries.set(show, { dueAt: this.#clock.now() + usualWait(show), failures: 0, problem: null });
  }

  /** A feed that is gone for good is left for the listener to refresh. */
  failed(show, error) {
    const failures = this.#entries.get(show).failures + 1;
    const wait = error.status === 410 ? Infinity : Math.min((HOUR / 4) * 2 ** (failures - 1), DAY);
    this.#entries.set(show, { dueAt: this.#clock.now() + wait, failures, problem: error.message });
  }

  problem(show) {
    return this.#entries.get(show).problem;
  }

  /** Longest overdue first. */
  due(shows) {
    const dueAt = (show) => this.#entries.get(show).dueAt;
    return shows.filter((show) => dueAt(show) <= this.#clock.now()).sort((a, b) => dueAt(a) - dueAt(b));
  }
}
