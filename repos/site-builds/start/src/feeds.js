import { escapeHtml, isoDay } from './text.js';

const FEED_LENGTH = 10;
const DECLARATION = '<?xml version="1.0" encoding="utf-8"?>';

const element = (name, text) => `<${name}>${escapeHtml(text)}</${name}>`;

/** An Atom feed of the newest posts. `contentOf(name)` gives a post's HTML. */
export function atomFeed({ title = '', origin = '' }, posts, contentOf) {
  const entries = posts.slice(0, FEED_LENGTH).map((post) =>
    [
      '<entry>',
      element('id', origin + post.url),
      element('title', post.title),
      element('updated', post.date.toISOString()),
      `<link href="${escapeHtml(origin + post.url)}"/>`,
      ...post.tags.map((tag) => `<category term="${tag}"/>`),
      `<content type="html">${escapeHtml(contentOf(post.name))}</content>`,
      '</entry>',
    ].join(''),
  );
  return [
    DECLARATION,
    '<feed xmlns="http://www.w3.org/2005/Atom">',
    element('id', `${origin}/`),
    element('title', title),
    element('updated', (posts[0]?.date ?? new Date(0)).toISOString()),
    ...entries,
    '</feed>\n',
  ].join('\n');
}

export function sitemap({ origin = '' }, pages) {
  const entries = [...pages]
    .sort((a, b) => (a.url < b.url ? -1 : 1))
    .map(({ url, date }) => `<url>${element('loc', origin + url)}${date ? element('lastmod', isoDay(date)) : ''}</url>`);
  return [DECLARATION, '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">', ...entries, '</urlset>\n'].join('\n');
}

export function redirectPage({ url, title }) {
  const href = escapeHtml(url);
  return [
    '<!doctype html>',
    `<meta http-equiv="refresh" content="0; url=${href}">`,
    `<link rel="canonical" href="${href}">`,
    `<a href="${href}">${escapeHtml(title)}</a>\n`,
  ].join('\n');
}
