'use strict';

const CARRIED = ['view', 'status', 'team', 'assignee', 'limit'];

function pageUrl(path, query, parameter, cursor) {
  const search = new URLSearchParams();
  for (const name of CARRIED) {
    if (query[name] !== undefined) search.set(name, query[name] ?? '');
  }
  search.set(parameter, cursor);
  return `${path}?${search}`;
}

/** The value of the HTTP `Link` header for a page, or null if it has no neighbours. */
function linkHeader(path, query, page) {
  const links = [];
  if (page.previous !== null) {
    links.push(`<${pageUrl(path, query, 'before', page.previous)}>; rel="prev"`);
  }
  if (page.next !== null) {
    links.push(`<${pageUrl(path, query, 'after', page.next)}>; rel="next"`);
  }
  return links.length === 0 ? null : links.join(', ');
}

module.exports = { linkHeader };
