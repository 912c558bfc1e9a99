'use strict';

const { decodeCursor, encodeCursor } = require('./cursor');
const { keyOf, MAX_ROWS } = require('./table');
const { reverseOrder } = require('./views');

/** The first `count` accepted rows after the key `after`; fewer only if the list ends. */
function collect(table, { where, orderBy, after }, count, accept) {
  const rows = [];
  let position = after;
  let limit = Math.min(count, MAX_ROWS);
  for (;;) {
    const batch = table.select({ where, orderBy, after: position, limit });
    rows.push(...batch.filter((row) => accept(row)));
    if (rows.length >= count || batch.length < limit) return rows.slice(0, count);
    position = keyOf(batch.at(-1), orderBy);
    // Hidden rows can come in long runs, so cross them in as few queries as possible.
    limit = MAX_ROWS;
  }
}

/** One page of the rows that match the query and that `accept` lets through. */
function readPage(table, { view, where, limit, after, before }, accept) {
  const backwards = before !== null;
  const cursor = backwards ? before : after;
  const orderBy = backwards ? reverseOrder(view.orderBy) : view.orderBy;
  const start = cursor === null ? null : decodeCursor(view, cursor);

  const found = collect(table, { where, orderBy, after: start }, limit + 1, accept);
  const rows = found.slice(0, limit);
  if (rows.length === 0) return { rows, next: null, previous: null };

  const moreAhead = found.length > limit;
  // A cursor does not prove that anything is behind it: those rows may have changed or gone.
  const behind = { where, orderBy: reverseOrder(orderBy), after: keyOf(rows[0], orderBy) };
  const moreBehind = start !== null && collect(table, behind, 1, accept).length > 0;
  if (backwards) rows.reverse();

  const hasNext = backwards ? moreBehind : moreAhead;
  const hasPrevious = backwards ? moreAhead : moreBehind;
  return {
    rows,
    next: hasNext ? encodeCursor(view, rows.at(-1)) : null,
    previous: hasPrevious ? encodeCursor(view, rows[0]) : null,
  };
}

module.exports = { readPage };
