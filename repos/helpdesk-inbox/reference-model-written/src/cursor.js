'use strict';

const { BadRequest } = require('./errors');
const { keyOf } = require('./table');

const NULLABLE_FIELDS = new Set(['dueAt']);

/** The key is kept exactly as it is sorted, so times are in milliseconds. */
function encodeCursor(view, row) {
  const key = keyOf(row, view.orderBy);
  return Buffer.from(JSON.stringify({ view: view.name, key })).toString('base64url');
}

function readPayload(cursor) {
  if (typeof cursor !== 'string') throw new BadRequest('malformed cursor');
  const bytes = Buffer.from(cursor, 'base64url');
  // Decoding skips characters that are not base64, so check that none were there.
  if (bytes.toString('base64url') !== cursor) throw new BadRequest('malformed cursor');
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw new BadRequest('malformed cursor');
  }
}

/** The key that the cursor stands for. */
function decodeCursor(view, cursor) {
  const payload = readPayload(cursor);
  if (payload?.view !== view.name) throw new BadRequest('the cursor is not from this view');

  const { key } = payload;
  const fits = ({ field }, index) =>
    Number.isSafeInteger(key[index]) || (key[index] === null && NULLABLE_FIELDS.has(field));
  if (!Array.isArray(key) || key.length !== view.orderBy.length || !view.orderBy.every(fits)) {
    throw new BadRequest('malformed cursor');
  }
  return key;
}

module.exports = { encodeCursor, decodeCursor };
