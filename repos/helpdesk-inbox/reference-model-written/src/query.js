'use strict';

const { BadRequest } = require('./errors');
const { STATUSES } = require('./tickets');
const { findView } = require('./views');

const FILTERS = ['status', 'team', 'assignee'];
const DEFAULT_LIMIT = 25;
const MAX_LIMIT = 100;

function parseQuery(query) {
  const { view = 'recent', limit = DEFAULT_LIMIT, after = null, before = null } = query;
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw new BadRequest(`limit must be from 1 to ${MAX_LIMIT}`);
  }
  if (after !== null && before !== null) {
    throw new BadRequest('give after or before, not both');
  }
  if (query.status !== undefined && !STATUSES.includes(query.status)) {
    throw new BadRequest(`unknown status ${query.status}`);
  }

  const where = {};
  for (const field of FILTERS) {
    if (query[field] !== undefined) where[field] = query[field];
  }
  return { view: findView(view), where, limit, after, before };
}

module.exports = { parseQuery, MAX_LIMIT };
