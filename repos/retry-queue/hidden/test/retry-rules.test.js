import assert from 'node:assert/strict';
import test from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';

import { RetryQueue } from '../src/queue.js';

/** `replies` maps a payload to what the handler does with it; other payloads succeed. */
function setUp(replies, options = {}) {
  const clock = { time: 0, now: () => clock.time };
  const calls = [];
  const handler = (payload, attempt) => {
    calls.push(`${payload}#${attempt}`);
    return replies[payload]?.(attempt);
  };
  return { clock, calls, queue: new RetryQueue({ clock, handler, ...options }) };
}

const failing = (details) => () => Promise.reject(Object.assign(new Error('refused'), details));

function held() {
  const gate = {};
  const promise = new Promise((resolve, reject) => Object.assign(gate, { resolve, reject }));
  return { ...gate, reply: () => promise };
}

async function waits(reply, count) {
  const { clock, queue } = setUp({ a: reply }, { maxAttempts: 10, baseDelayMs: 500, maxDelayMs: 3000 });
  queue.add('a');
  const seen = [];
  while (seen.length < count) {
    await queue.runDue();
    seen.push(queue.nextDueAt() - clock.time);
    clock.time = queue.nextDueAt();
  }
  return seen;
}

/** A first call is stuck on `slow` with `b` still ahead of it, while a second call comes and goes. */
async function overtake(replyToB, options) {
  const slow = held();
  const state = setUp({ slow: slow.reply, b: replyToB }, options);
  state.queue.add('slow');
  state.queue.add('b');
  const first = state.queue.runDue();
  await settle();
  const second = state.queue.runDue();
  await settle();
  assert.deepEqual(state.calls, ['slow#1', 'b#1']);
  slow.resolve();
  await settle();
  return { ...state, finished: Promise.all([first, second]) };
}

test('the wait doubles up to the maximum', async () => {
  assert.deepEqual(await waits(failing(), 5), [500, 1000, 2000, 3000, 3000]);
});

test('a long retryAfterMs is honoured above the maximum', async () => {
  assert.deepEqual(await waits(failing({ retryAfterMs: 600_000 }), 2), [600_000, 600_000]);
});

test('retryAfterMs never shortens the wait', async () => {
  assert.deepEqual(await waits(failing({ retryAfterMs: 800 }), 4), [800, 1000, 2000, 3000]);
});

test('a retry runs when it is due and no sooner', async () => {
  const { clock, calls, queue } = setUp({ a: failing() });
  queue.add('a');
  await queue.runDue();
  clock.time = 999;
  await queue.runDue();
  assert.deepEqual(calls, ['a#1']);
  clock.time = 1000;
  await queue.runDue();
  assert.deepEqual(calls, ['a#1', 'a#2']);
});

test('jobs run earliest due first, then in the order added', async () => {
  const { clock, calls, queue } = setUp({ a: failing() });
  queue.add('a');
  await queue.runDue();
  clock.time = 400;
  queue.add('b');
  clock.time = 1000;
  queue.add('c');
  await queue.runDue();
  assert.deepEqual(calls, ['a#1', 'b#1', 'a#2', 'c#1']);
});

test('a job that falls due during a call waits for the next call', async () => {
  const { clock, calls, queue } = setUp({ a: failing(), b: () => (clock.time += 5000) });
  queue.add('a');
  queue.add('b');
  await queue.runDue();
  assert.deepEqual(calls, ['a#1', 'b#1']);
  assert.equal(queue.nextDueAt(), 1000);
});

test('a job is given up after its last attempt', async () => {
  const error = new Error('gone');
  const throwing = () => {
    throw error;
  };
  const { clock, calls, queue } = setUp({ a: throwing }, { maxAttempts: 3 });
  const id = queue.add('a');
  for (let round = 0; round < 5; round++) {
    await queue.runDue();
    clock.time += 60_000;
  }
  assert.deepEqual(calls, ['a#1', 'a#2', 'a#3']);
  assert.deepEqual(queue.dead, [{ id, payload: 'a', attempts: 3, error }]);
  assert.equal(queue.size, 0);
  assert.equal(queue.nextDueAt(), null);
});

test('a running job counts in size but not in nextDueAt', async () => {
  const slow = held();
  const { clock, queue } = setUp({ slow: slow.reply });
  queue.add('slow');
  const run = queue.runDue();
  await settle();
  assert.equal(queue.size, 1);
  assert.equal(queue.nextDueAt(), null);
  clock.time = 7000;
  slow.reject(new Error('timed out'));
  await run;
  assert.equal(queue.nextDueAt(), 8000);
});

test('a job that a later call delivered is not sent again', async () => {
  const { calls, queue, finished } = await overtake(() => {});
  await finished;
  assert.deepEqual(calls, ['slow#1', 'b#1']);
  assert.equal(queue.size, 0);
});

test('a job that failed in a later call keeps its wait', async () => {
  const { calls, queue, finished } = await overtake(failing());
  await finished;
  assert.deepEqual(calls, ['slow#1', 'b#1']);
  assert.equal(queue.nextDueAt(), 1000);
});

test('a job that a later call gave up stays given up', async () => {
  const { calls, queue, finished } = await overtake(failing(), { maxAttempts: 1 });
  await finished;
  assert.deepEqual(calls, ['slow#1', 'b#1']);
  assert.equal(queue.dead.length, 1);
});

test('a job that a later call is still running is left alone', async () => {
  const b = held();
  const { calls, finished } = await overtake(b.reply);
  b.resolve();
  await finished;
  assert.deepEqual(calls, ['slow#1', 'b#1']);
});
