import { webAddress } from './urls.js';

const SHARE_PAGE = 'https://listen.example/episode';

function clockTime(seconds) {
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  if (parts[0] === 0) parts.shift();
  return parts.map((part, index) => String(part).padStart(index === 0 ? 1 : 2, '0')).join(':');
}

/** A feed with a password or a token in its address is one listener's own, and must not be passed on. */
function isPrivate(address) {
  const { username, searchParams } = new URL(address);
  return username !== '' || [...searchParams.keys()].some((name) => /token|auth|key/i.test(name));
}

/** A message about an episode, with a link that opens it at the listener's position. */
export function shareText(show, episode) {
  const from = episode.position > 0 && !episode.finished ? episode.position : 0;
  const heading = `${episode.title} (${show.details.title})${from > 0 ? `, from ${clockTime(from)}` : ''}`;
  if (isPrivate(show.url)) return heading;

  const query = new URLSearchParams({ feed: show.url, item: episode.key });
  if (from > 0) query.set('t', from);
  return `${heading}\n${SHARE_PAGE}?${query}`;
}

/** `{ feed, key, position }` from a shared link, or null if it is not one. */
export function readSharedLink(link) {
  if (!link.startsWith(`${SHARE_PAGE}?`)) return null;
  const query = new URL(link).searchParams;
  const feed = webAddress(query.get('feed'));
  if (!feed || !query.has('item')) return null;
  return { feed, key: query.get('item'), position: Math.max(0, Number.parseInt(query.get('t'), 10) || 0) };
}
