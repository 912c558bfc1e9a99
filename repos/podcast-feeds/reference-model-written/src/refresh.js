import { FeedError } from './errors.js';
import { parseFeed } from './rss.js';
import { takenDown } from './withdrawals.js';

/** Reads as many pages as are needed, and changes nothing. */
async function readPages(show, fetcher, whole) {
  const items = new Map();
  const conditions = new Map();
  const visited = new Set();
  let home = null;
  let details = null;

  let url = show.url;
  while (url !== null && !visited.has(url)) {
    const response = await fetcher.get(url, show.conditions);
    visited.add(url).add(response.home);
    home ??= response.home;
    if (response.body === null) {
      if (whole) throw new FeedError('status', `${response.base} answered 304`, { status: 304 });
      break;
    }

    const page = parseFeed(response.body, response.base);
    conditions.set(response.home, response.conditions);
    details ??= page.details;
    for (const item of page.items) {
      if (!items.has(item.key)) items.set(item.key, item);
    }
    url = whole || page.items.some((item) => !show.has(item.key)) ? page.next : null;
  }

  return { items: [...items.values()], conditions, home, details };
}

/**
 * Brings the show up to date with its feed, or rejects and leaves it as it was. Resolves to the episodes
 * `{ added, withdrawn }`. With `whole`, every page is read.
 */
export async function readFeed(show, fetcher, { whole = false } = {}) {
  const { items, conditions, home, details } = await readPages(show, fetcher, whole);

  show.url = home;
  show.details = details ?? show.details;
  for (const [address, condition] of conditions) show.conditions.set(address, condition);
  const added = items.map((item) => show.absorb(item)).filter(Boolean);
  const withdrawn = takenDown(show.listed(), items);
  for (const episode of withdrawn) episode.withdrawn = true;
  return { added, withdrawn };
}
