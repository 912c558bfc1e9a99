import { AlreadySubscribed, NotFound } from './errors.js';
import { Fetcher } from './fetcher.js';
import { readFeed } from './refresh.js';
import { Show } from './show.js';
import { feedAddress } from './urls.js';

/** The listener's shows. */
export class Library {
  #shows = new Map();
  #refreshing = new Map();
  #lastId = 0;
  #fetcher;

  constructor(http) {
    this.#fetcher = new Fetcher(http);
  }

  all() {
    return [...this.#shows.values()];
  }

  show(id) {
    const show = this.#shows.get(id);
    if (!show) throw new NotFound('show', id);
    return show;
  }

  episode(id) {
    const episode = this.all().flatMap((show) => show.listed()).find((candidate) => candidate.id === id);
    if (!episode) throw new NotFound('episode', id);
    return episode;
  }

  async subscribe(typed) {
    const show = new Show(++this.#lastId, feedAddress(typed));
    this.#assertNew(show.url);
    await readFeed(show, this.#fetcher, { whole: true });
    this.#assertNew(show.url);
    this.#shows.set(show.id, show);
    return show;
  }

  unsubscribe(id) {
    if (!this.#shows.delete(id)) throw new NotFound('show', id);
  }

  /** Calls that overlap share one reading of the feed. */
  refresh(id) {
    if (!this.#refreshing.has(id)) {
      this.#refreshing.set(id, this.#update(this.show(id)).finally(() => this.#refreshing.delete(id)));
    }
    return this.#refreshing.get(id);
  }

  async #update(show) {
    const changes = await readFeed(show, this.#fetcher);
    for (const episode of changes.added) episode.inInbox = true;
    return changes;
  }

  #assertNew(url) {
    if (this.all().some((show) => show.url === url)) throw new AlreadySubscribed(url);
  }
}
