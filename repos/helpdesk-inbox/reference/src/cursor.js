'use strict';

const { BadRequest } = require('./errors');
const { keyOf } = require('./table');

function encodeCursor(view, row) {
  const key = keyOf(row, view.orderBy);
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
  const { key } = payload;
  if (!key.every((value) => value === null || Number.isSafeInteger(value))) {
    throw new BadRequest('malformed cursor');
  }
  return key;
}

module.exports = { encodeCursor, decodeCursor };
