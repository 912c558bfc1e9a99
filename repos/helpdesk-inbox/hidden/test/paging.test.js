'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');

const { AGENT, MORNING, SECRET, ids, openDesk } = require('./desk');

const DAY = 86_400_000;

/** Checks the pages from first to last, and then from last to first. */
function assertPages(desk, query, expected, agent = AGENT) {
  const pages = desk.walk(query, agent);
  assert.deepEqual(pages.map(ids), expected);
  assert.equal(pages[0].previous, null);

  let page = pages.at(-1);
  for (let index = expected.length - 2; index >= 0; index--) {
    assert.equal(typeof page.previous, 'string');
    page = desk.list(agent, { ...query, before: page.previous });
    assert.deepEqual(ids(page), expected[index]);
    assert.deepEqual(ids(desk.list(agent, { ...query, after: page.next })), expected[index + 1]);
  }
  assert.equal(page.previous, null);
}

test('recent: tickets updated at the same instant, highest number first', () => {
  const desk = openDesk();
  desk.add(12);
  desk.clock.time += 777;
  desk.tickets.bulkUpdate([2, 11, 9, 10, 4], { assignee: 'sam' });
  assertPages(desk, { limit: 3 }, [[11, 10, 9], [4, 2, 12], [8, 7, 6], [5, 3, 1]]);
});

test('recent: milliseconds count before ticket numbers', () => {
  const desk = openDesk();
  desk.add(5);
  for (const id of [4, 1, 5, 3, 2]) {
    desk.clock.time += 7;
    desk.tickets.update(id, { status: 'pending' });
  }
  assertPages(desk, { limit: 2 }, [[2, 3], [5, 1], [4]]);
});

test('priority: tickets opened within one second', () => {
  const desk = openDesk();
  desk.add(3, { priority: 'low' }, 15);
  desk.add(3, { priority: 'urgent' }, 15);
  assertPages(desk, { view: 'priority', limit: 2 }, [[4, 5], [6, 1], [2, 3]]);
});

test('priority: tickets opened at the same instant, lowest number first', () => {
  const desk = openDesk();
  desk.add(4, {}, 0);
  desk.add(3, { priority: 'high' }, 0);
  assertPages(desk, { view: 'priority', limit: 2 }, [[5, 6], [7, 1], [2, 3], [4]]);
});

test('due: equal and nearly equal due dates', () => {
  const desk = openDesk();
  desk.add(3, { dueAt: MORNING + DAY + 900 });
  desk.add(3, { dueAt: MORNING + DAY + 100 });
  assertPages(desk, { view: 'due', limit: 2 }, [[4, 5], [6, 1], [2, 3]]);
});

test('due: no ticket has a due date', () => {
  const desk = openDesk();
  desk.add(5);
  assertPages(desk, { view: 'due', limit: 2 }, [[1, 2], [3, 4], [5]]);
});

for (const [limit, expected] of [
  [1, [[7], [4], [5], [1], [2], [3], [6]]],
  [2, [[7, 4], [5, 1], [2, 3], [6]]],
  [3, [[7, 4, 5], [1, 2, 3], [6]]],
]) {
  test(`due: tickets with and without a due date, ${limit} to a page`, () => {
    const desk = openDesk();
    desk.add(3);
    desk.add(2, { dueAt: MORNING + 2 * DAY });
    desk.add(1);
    desk.add(1, { dueAt: MORNING + DAY });
    assertPages(desk, { view: 'due', limit }, expected);
  });
}

test('pages are full across hundreds of confidential tickets', () => {
  const desk = openDesk();
  desk.add(3);
  desk.add(650, SECRET, 3);
  desk.add(3);
  assertPages(desk, { limit: 2 }, [[656, 655], [654, 3], [2, 1]]);
  assertPages(desk, { view: 'due', limit: 3 }, [[1, 2, 3], [654, 655, 656]]);
});

test('confidential tickets at either end add no page', () => {
  const desk = openDesk();
  desk.add(230, SECRET);
  desk.add(4);
  desk.add(230, SECRET);
  assertPages(desk, { limit: 2 }, [[234, 233], [232, 231]]);
});

test('a list with nothing to see is one empty page', () => {
  const desk = openDesk();
  const empty = { tickets: [], next: null, previous: null };
  assert.deepEqual(desk.list(AGENT), empty);
  desk.add(400, SECRET, 0);
  assert.deepEqual(desk.list(AGENT), empty);
});

test('admins, the team and the assignee see confidential tickets', () => {
  const desk = openDesk();
  desk.add(2, SECRET);
  desk.add(1, { ...SECRET, assignee: 'sam' });
  desk.add(1);
  assertPages(desk, { limit: 2 }, [[4, 3]]);
  assertPages(desk, { limit: 2 }, [[4, 3], [2, 1]], { name: 'kim', teams: ['legal'], admin: false });
  assertPages(desk, { limit: 2 }, [[4, 3], [2, 1]], { name: 'lee', teams: [], admin: true });
});

test('filters hold on every page', () => {
  const desk = openDesk();
  desk.add(2);
  desk.add(2, { status: 'solved' });
  desk.add(250, SECRET);
  desk.add(1, { assignee: 'sam' });
  assertPages(desk, { status: 'open', limit: 2 }, [[255, 2], [1]]);
  assertPages(desk, { assignee: null, team: 'support', limit: 3 }, [[4, 3, 2], [1]]);
});

test('the largest pages are full too', () => {
  const desk = openDesk();
  const shown = [];
  for (let round = 0; round < 200; round++) {
    shown.push(...desk.add(1, {}, 1));
    desk.add(2, SECRET, 0);
  }
  assertPages(desk, { view: 'priority', limit: 100 }, [shown.slice(0, 100), shown.slice(100)]);
});

test('a cursor outlives its ticket', () => {
  const desk = openDesk();
  desk.clock.time += 400;
  desk.add(6, {}, 0);
  const { next } = desk.list(AGENT, { limit: 2 });
  desk.tickets.delete(5);
  assert.deepEqual(ids(desk.list(AGENT, { limit: 2, after: next })), [4, 3]);
});

test('a cursor keeps its place when its ticket moves and others arrive', () => {
  const desk = openDesk();
  desk.add(6, {}, 10);
  const { next } = desk.list(AGENT, { limit: 2 });
  desk.add(3, {}, 10);
  desk.tickets.update(5, { priority: 'high' });
  assert.deepEqual(ids(desk.list(AGENT, { limit: 2, after: next })), [4, 3]);
});

test('going back with a larger limit stops at the top', () => {
  const desk = openDesk();
  desk.add(5);
  const pages = desk.walk({ limit: 2 });
  const page = desk.list(AGENT, { limit: 10, before: pages[1].previous });
  assert.deepEqual(ids(page), [5, 4]);
  assert.equal(page.previous, null);
});

test('bad cursors and queries are refused', () => {
  const desk = openDesk();
  desk.add(3);
  const { next } = desk.list(AGENT, { view: 'due', limit: 1 });
  for (const query of [
    { after: 'not a cursor' },
    { before: Buffer.from('null').toString('base64url') },
    { before: next },
    { view: 'due', after: next, before: next },
    { view: 'oldest' },
    { limit: 0 },
    { limit: 101 },
  ]) {
    assert.throws(() => desk.list(AGENT, query), { name: 'BadRequest' });
  }
});

test('responses show whole seconds', () => {
  const desk = openDesk();
  desk.add(1, {}, 1250);
  assert.equal(desk.list(AGENT).tickets[0].updatedAt, '2025-03-03T08:00:01Z');
});

test('the export has every ticket once', () => {
  const desk = openDesk();
  const early = desk.add(130, {}, 1);
  desk.add(210, SECRET, 1);
  const late = desk.add(130, {}, 0);
  const lines = desk.exportCsv(AGENT).trimEnd().split('\n').slice(1);
  assert.deepEqual(lines.map((line) => Number(line.split(',')[0])), [...early, ...late].reverse());
});

test('a cursor that names the view but marks no position is malformed', () => {
  const desk = openDesk();
  desk.add(3);
  for (const key of [undefined, 'ab', { length: 2 }, [], [MORNING, {}], [[], 2], [MORNING, 2, 3, 4, 5, 6]]) {
    const after = Buffer.from(JSON.stringify({ view: 'recent', key })).toString('base64url');
    assert.throws(() => desk.list(AGENT, { after }), { name: 'BadRequest' }, JSON.stringify(key));
  }
});

/** Repeatable random choices: `below(n)` is a whole number under n, and `pick(list)` is an item. */
function dice(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

test('random inboxes page like one sorted list', () => {
  const priorities = ['low', 'normal', 'high', 'urgent'];
  const orders = {
    recent: (a, b) => b.updatedAt - a.updatedAt || b.id - a.id,
    priority: (a, b) => b.urgency - a.urgency || a.createdAt - b.createdAt || a.id - b.id,
    due: (a, b) => (a.dueAt ?? 2 * MORNING) - (b.dueAt ?? 2 * MORNING) || a.id - b.id,
  };
  for (let seed = 1; seed <= 6; seed++) {
    const { below, pick } = dice(seed);
    const desk = openDesk();
    const shown = [];
    for (let count = 0; count < 24; count++) {
      const urgency = below(4);
      const fields = { priority: priorities[urgency], dueAt: pick([null, MORNING + DAY + 300 * below(5)]) };
      const [id] = desk.add(1, fields, pick([0, 0, 1, 700]));
      shown.push({ id, urgency, dueAt: fields.dueAt, createdAt: desk.clock.time, updatedAt: desk.clock.time });
      desk.add(count === 4 * seed ? 190 + below(20) : below(3), { ...fields, ...SECRET }, 0);
      if (below(4) === 0) {
        const batch = shown.filter(() => below(3) === 0);
        desk.clock.time += below(3);
        desk.tickets.bulkUpdate(batch.map((ticket) => ticket.id), { status: 'pending' });
        for (const ticket of batch) ticket.updatedAt = desk.clock.time;
      }
    }
    for (const [view, order] of Object.entries(orders)) {
      const limit = 3 + below(7);
      const rest = [...shown].sort(order).map((ticket) => ticket.id);
      const pages = [];
      while (rest.length > 0) pages.push(rest.splice(0, limit));
      assertPages(desk, { view, limit }, pages);
    }
  }
});

test('a cursor whose tickets have all gone gives an empty page with neither cursor', () => {
  const desk = openDesk();
  desk.add(6);
  const first = desk.list(AGENT, { limit: 2 });
  const middle = desk.list(AGENT, { limit: 2, after: first.next });
  desk.tickets.bulkUpdate([1, 2, 5, 6], SECRET);
  const empty = { tickets: [], next: null, previous: null };
  assert.deepEqual(desk.list(AGENT, { limit: 2, after: middle.next }), empty);
  assert.deepEqual(desk.list(AGENT, { limit: 2, before: middle.previous }), empty);
});
