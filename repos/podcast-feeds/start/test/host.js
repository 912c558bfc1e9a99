import { createPlayer } from '../src/player.js';

export const FEED = 'https://daily.example/feed';

export const pageUrl = (number) => (number === 1 ? FEED : `${FEED}?page=${number}`);
export const dayOf = (number) => Date.UTC(2025, 0, number, 6);

export function episode(number, changes = {}) {
  return { guid: `e${number}`, title: `E${number}`, date: new Date(dayOf(number)).toUTCString(), ...changes };
}

export function rss(items, { next, title = 'Daily' } = {}) {
  const link = next ? `<atom:link rel="next" href="${next}"/>` : '';
  const entries = items.map(
    (item) =>
      `<item><guid>${item.guid}</guid><title>${item.title}</title><pubDate>${item.date}</pubDate>` +
      `<itunes:episodeType>${item.type ?? 'full'}</itunes:episodeType>` +
      `<enclosure type="audio/mpeg" url="/${item.guid}.mp3"/></item>`,
  );
  return `<rss><channel><title>${title}</title>${link}${entries.join('')}</channel></rss>`;
}

/** A publisher in memory, and a player that talks to it. `overrides` has replies, or errors, by address. */
export function openHost() {
  const host = { bodies: new Map(), overrides: new Map(), log: [] };
  const tags = new Map();

  async function http(url, headers) {
    let reply = host.overrides.get(url);
    if (reply instanceof Error) throw reply;
    if (!reply) {
      const body = host.bodies.get(url);
      if (!tags.has(body)) tags.set(body, `"${tags.size}"`);
      const etag = tags.get(body);
      const status = body === undefined ? 404 : headers['if-none-match'] === etag ? 304 : 200;
      reply = { status, headers: { etag }, body: status === 200 ? body : '' };
    }
    host.log.push([url, reply.status]);
    return { headers: {}, body: '', ...reply };
  }

  /** Each page is a list of episodes, or of their numbers. */
  host.publish = (...pages) => {
    for (const [index, page] of pages.entries()) {
      const items = page.map((item) => (typeof item === 'number' ? episode(item) : item));
      host.bodies.set(pageUrl(index + 1), rss(items, { next: index + 1 < pages.length && pageUrl(index + 2) }));
    }
  };

  const player = createPlayer({ http });
  return { host, player, titles: (id) => player.episodes(id).map((item) => item.title) };
}
