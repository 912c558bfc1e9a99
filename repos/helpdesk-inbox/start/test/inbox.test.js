'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');

const { AGENT, SECRET, ids, openDesk } = require('./desk');

test('pages lead forwards and back', () => {
  const desk = openDesk();
  desk.add(5);
  const pages = desk.walk({ limit: 2 });
  assert.deepEqual(pages.map(ids), [[5, 4], [3, 2], [1]]);
  assert.deepEqual(ids(desk.list(AGENT, { limit: 2, before: pages[2].previous })), [3, 2]);
});

test('every ticket of a bulk action is listed', () => {
  const desk = openDesk();
  const batch = desk.add(5);
  desk.clock.time += 1250;
  desk.tickets.bulkUpdate(batch, { status: 'pending' });
  assert.deepEqual(desk.walk({ limit: 2 }).map(ids), [[5, 4], [3, 2], [1]]);
});

test('a confidential ticket does not end the list', () => {
  const desk = openDesk();
  desk.add(3);
  desk.add(1, SECRET);
  desk.add(1);
  assert.deepEqual(desk.walk({ limit: 2 }).map(ids), [[5, 3], [2, 1]]);
});

test('a cursor belongs to its view', () => {
  const desk = openDesk();
  desk.add(3);
  const { next } = desk.list(AGENT, { limit: 1 });
  assert.throws(() => desk.list(AGENT, { view: 'due', after: next }), { name: 'BadRequest' });
});
