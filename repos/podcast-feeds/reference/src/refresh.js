import { parseFeed } from './rss.js';
import { takenDown } from './withdrawals.js';

/** Brings the show up to date with its feed. Resolves to the episodes `{ added, withdrawn }`. */
export async function readFeed(show, fetcher) {
  const items = new Map();
  const visited = new Set();
  const conditions = new Map(show.conditions);
  let home = null;
  let details = null;

  let url = show.url;
  while (url !== null && !visited.has(url)) {
    visited.add(url);
    const response = await fetcher.get(url, conditions);
    home ??= response.home;
    if (response.body === null) break;

    const page = parseFeed(response.body, response.base);
    details ??= page.details;
    const hasNews = page.items.some((item) => !show.has(item.key));
    for (const item of page.items) {
      if (!items.has(item.key)) items.set(item.key, item);
    }
    url = hasNews ? page.next : null;
  }

  show.url = home;
  show.conditions = conditions;
  show.details = details ?? show.details;
  const added = [...items.values()].map((item) => show.absorb(item));
  const withdrawn = takenDown(show.listed(), [...items.values()]);
  for (const episode of withdrawn) episode.withdrawn = true;
  return { added: added.filter(Boolean), withdrawn };
}
