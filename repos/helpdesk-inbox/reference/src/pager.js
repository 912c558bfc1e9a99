'use strict';

const { decodeCursor, encodeCursor } = require('./cursor');
const { keyOf, MAX_ROWS } = require('./table');
const { reverseOrder } = require('./views');

/** Reads on from `start` until at least `count` rows are accepted or the table runs out. */
function collect(table, { where, orderBy, start }, accept, count) {
  const found = [];
  let after = start;
  while (found.length < count) {
    const batch = table.select({ where, orderBy, after, limit: MAX_ROWS });
    found.push(...batch.filter(accept));
    if (batch.length < MAX_ROWS) break;
    after = keyOf(batch.at(-1), orderBy);
  }
  return found;
}

/** One page of the rows that match the query and that `accept` lets through. */
function readPage(table, { view, where, limit, after, before }, accept) {
  const backwards = before !== null;
  const cursor = backwards ? before : after;
  const orderBy = backwards ? reverseOrder(view.orderBy) : view.orderBy;
  const start = cursor === null ? null : decodeCursor(view, cursor);

  const found = collect(table, { where, orderBy, start }, accept, limit + 1);
  const more = found.length > limit;
  const rows = found.slice(0, limit);
  if (rows.length === 0) return { rows, next: null, previous: null };
  if (backwards) rows.reverse();

  const hasNext = backwards || more;
  const hasPrevious = backwards ? more : cursor !== null;
  return {
    rows,
    next: hasNext ? encodeCursor(view, rows.at(-1)) : null,
    previous: hasPrevious ? encodeCursor(view, rows[0]) : null,
  };
}

module.exports = { readPage };
