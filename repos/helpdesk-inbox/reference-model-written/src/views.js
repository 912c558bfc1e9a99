'use strict';

const { BadRequest } = require('./errors');

// Every order ends in the ticket number, so that no two tickets share a position.
const ORDERS = new Map([
  [
    'recent',
    [
      { field: 'updatedAt', direction: 'desc' },
      { field: 'id', direction: 'desc' },
    ],
  ],
  [
    'priority',
    [
      { field: 'urgency', direction: 'desc' },
      { field: 'createdAt', direction: 'asc' },
      { field: 'id', direction: 'asc' },
    ],
  ],
  [
    'due',
    [
      { field: 'dueAt', direction: 'asc', nulls: 'last' },
      { field: 'id', direction: 'asc' },
    ],
  ],
]);

function findView(name) {
  const orderBy = ORDERS.get(name);
  if (!orderBy) throw new BadRequest(`unknown view ${name}`);
  return { name, orderBy };
}

/** The same order, from the other end. */
function reverseOrder(orderBy) {
  return orderBy.map((column) => ({
    ...column,
    direction: column.direction === 'asc' ? 'desc' : 'asc',
    nulls: column.nulls === 'first' ? 'last' : 'first',
  }));
}

module.exports = { findView, reverseOrder };
