import { FeedError } from './errors.js';
import { escapeXml, parseXml } from './xml.js';

export function toOpml(shows) {
  const outlines = shows.map(
    ({ url, details }) => `    <outline type="rss" text="${escapeXml(details.title)}" xmlUrl="${escapeXml(url)}"/>`,
  );
  return [
    '<?xml version="1.0" encoding="utf-8"?>',
    '<opml version="2.0">',
    '  <head><title>Podcasts</title></head>',
    '  <body>',
    ...outlines,
    '  </body>',
    '</opml>\n',
  ].join('\n');
}

function* addressesUnder(element) {
  for (const outline of element.all('outline')) {
    if (outline.attributes.xmlUrl) yield outline.attributes.xmlUrl;
    yield* addressesUnder(outline);
  }
}

/** The feed addresses in another app's export, whatever folders they are in. */
export function fromOpml(text) {
  const body = parseXml(text).first('opml')?.first('body');
  if (!body) throw new FeedError('format', 'this is not an OPML file');
  return [...new Set(addressesUnder(body))];
}
