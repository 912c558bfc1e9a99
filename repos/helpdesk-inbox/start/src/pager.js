'use strict';

const { decodeCursor, encodeCursor } = require('./cursor');
const { reverseOrder } = require('./views');

/** One page of the rows that match the query and that `accept` lets through. */
function readPage(table, { view, where, limit, after, before }, accept) {
  const backwards = before !== null;
  const cursor = backwards ? before : after;
  const orderBy = backwards ? reverseOrder(view.orderBy) : view.orderBy;
  const start = cursor === null ? null : decodeCursor(view, cursor);

  const found = table.select({ where, orderBy, after: start, limit: limit + 1 }).filter(accept);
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
