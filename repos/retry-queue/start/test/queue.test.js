import assert from 'node:assert/strict';
import test from 'node:test';

import { RetryQueue } from '../src/queue.js';

function setUp(handler) {
  const clock = { time: 0, now: () => clock.time };
  return { clock, queue: new RetryQueue({ clock, handler }) };
}

test('a delivered job leaves the queue', async () => {
  const sent = [];
  const { queue } = setUp(async (payload, attempt) => sent.push([payload, attempt]));
  queue.add('order.paid');
  await queue.runDue();
  assert.deepEqual(sent, [['order.paid', 1]]);
  assert.equal(queue.size, 0);
});

test('the first retry comes one base delay after a slow failure', async () => {
  const { clock, queue } = setUp(async () => {
    clock.time += 30_000;
    throw new Error('timed out');
  });
  queue.add('order.paid');
  await queue.runDue();
  assert.equal(queue.nextDueAt(), 31_000);
});

test('overlapping calls send a job once', async () => {
  const sent = [];
  const { queue } = setUp(async (payload) => sent.push(payload));
  queue.add('order.paid');
  await Promise.all([queue.runDue(), queue.runDue()]);
  assert.deepEqual(sent, ['order.paid']);
});
