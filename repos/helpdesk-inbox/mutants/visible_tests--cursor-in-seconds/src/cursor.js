'use strict';

const { BadRequest } = require('./errors');
const { formatTime, parseTime } = require('./format');
const { keyOf } = require('./table');

const TIME_FIELDS = new Set(['createdAt', 'updatedAt', 'dueAt']);

function encodeCursor(view, row) {
  const key = keyOf(row, view.orderBy).map((value, index) =>
    TIME_FIELDS.has(view.orderBy[index].field) ? formatTime(value) : value,
  );
  return Buffer.from(JSON.stringify({ view: view.name, key })).toString('base64url');
}

/** The key that the cursor stands for. */
function decodeCursor(view, cursor) {
  let payload;
  try {
    payload = JSON.parse(Buffer.from(cursor, 'base64url').toString());
  } catch {
    throw new BadRequest('malformed cursor');
  }
  if (payload?.view !== view.name) throw new BadRequest('the cursor is not from this view');
  if (!Array.isArray(payload.key) || payload.key.length !== view.orderBy.length) {
    throw new BadRequest('malformed cursor');
  }
  const key = payload.key.map((value, index) =>
    TIME_FIELDS.has(view.orderBy[index].field) ? parseTime(value) : value,
  );
  if (!key.every((value) => value === null || Number.isSafeInteger(value))) {
    throw new BadRequest('malformed cursor');
  }
  return key;
}

module.exports = { encodeCursor, decodeCursor };
