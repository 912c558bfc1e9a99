import { parseDate, parseDuration } from './dates.js';
import { FeedError } from './errors.js';
import { plainText } from './notes.js';
import { audioKey, webAddress } from './urls.js';
import { parseXml } from './xml.js';

function enclosureOf(item, base) {
  for (const { attributes } of item.all('enclosure')) {
    const url = webAddress(attributes.url, base);
    if (url && /^(audio\/|$)/.test(attributes.type ?? '')) return { url, bytes: Number(attributes.length) || null };
  }
  return null;
}

function readItem(item, base) {
  const audio = enclosureOf(item, base);
  if (!audio) return null;
  const guid = item.text('guid');
  return {
    key: guid === '' ? `audio ${audioKey(audio.url)}` : `guid ${guid}`,
    title: item.text('title') || item.text('itunes:title') || 'Untitled',
    notes: plainText(item.text('content:encoded') || item.text('description')),
    publishedAt: parseDate(item.text('pubDate')),
    duration: parseDuration(item.text('itunes:duration')),
    trailer: item.text('itunes:episodeType').toLowerCase() === 'trailer',
    audioUrl: audio.url,
    bytes: audio.bytes,
  };
}

/** One page of a feed: `{ details, items, next }`. */
export function parseFeed(body, base) {
  const channel = parseXml(body).first('rss')?.first('channel');
  if (!channel) throw new FeedError('format', `${base} is not a podcast feed`);
  const next = channel.all('atom:link').find(({ attributes }) => attributes.rel === 'next');
  return {
    details: {
      title: channel.text('title') || new URL(base).host,
      author: channel.text('itunes:author'),
      artwork: webAddress(channel.first('itunes:image')?.attributes.href, base),
      complete: channel.text('itunes:complete').toLowerCase() === 'yes',
    },
    items: channel.all('item').map((item) => readItem(item, base)).filter(Boolean),
    next: webAddress(next?.attributes.href, base),
  };
}
