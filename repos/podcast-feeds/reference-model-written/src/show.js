/** Newest first, then the undated. */
export function episodeOrder(a, b) {
  if (a.publishedAt === b.publishedAt) return a.title < b.title ? -1 : Number(a.title > b.title);
  return (b.publishedAt ?? -Infinity) - (a.publishedAt ?? -Infinity);
}

/** A subscription, with every episode that it has ever had. */
export class Show {
  details = null;
  /** By address, the headers that ask for a page only if it has changed since this show last took it in. */
  conditions = new Map();
  #episodes = new Map();

  constructor(id, url) {
    this.id = id;
    this.url = url;
  }

  has(key) {
    return this.#episodes.has(key);
  }

  /** Adds the feed's item as an episode, or updates the episode. Returns the episode if it is new. */
  absorb(item) {
    const known = this.#episodes.get(item.key);
    if (known) {
      Object.assign(known, item, { withdrawn: false });
      return null;
    }
    const id = `${this.id}.${this.#episodes.size + 1}`;
    const episode = { ...item, id, showId: this.id, withdrawn: false, inInbox: false, position: 0, finished: false };
    this.#episodes.set(item.key, episode);
    return episode;
  }

  listed() {
    return [...this.#episodes.values()].filter((episode) => !episode.withdrawn).sort(episodeOrder);
  }
}
