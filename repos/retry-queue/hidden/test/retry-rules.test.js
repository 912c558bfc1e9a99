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

for (const reason of [undefined, null, 'refused', 0]) {
  const throwing = () => {
    throw reason;
  };
  for (const [verb, reply] of [['rejects with', () => Promise.reject(reason)], ['throws', throwing]]) {
    test(`a handler that ${verb} ${reason} has failed like any other`, async () => {
      const { clock, calls, queue } = setUp({ a: reply }, { maxAttempts: 2 });
      queue.add('a');
      queue.add('b');
      await queue.runDue();
      assert.deepEqual(calls, ['a#1', 'b#1']);
      assert.equal(queue.nextDueAt(), 1000);
      clock.time = 1000;
      await queue.runDue();
      assert.deepEqual(queue.dead.map(({ payload, attempts }) => [payload, attempts]), [['a', 2]]);
      assert.equal(queue.size, 0);
    });
  }
}

/** Repeatable random choices: `below(n)` is a whole number under n, and `pick(list)` is an item. */
function dice(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

test('random overlapping calls agree with a ledger kept by the rules', async () => {
  for (let seed = 1; seed <= 12; seed++) {
    const { below, pick } = dice(seed);
    const options = { maxAttempts: 1 + below(5), baseDelayMs: pick([10, 20]), maxDelayMs: pick([20, 50, 1000]) };
    const clock = { time: 0, now: () => clock.time };
    const started = [];
    const handler = (payload, attempt) =>
      new Promise((resolve, reject) => started.push({ payload, attempt, resolve, reject }));
    const queue = new RetryQueue({ clock, handler, ...options });
    const jobs = [];
    const calls = [];
    const dead = [];
    const inState = (...states) => jobs.filter((job) => states.includes(job.state));
    const busy = () => calls.filter((call) => call.job);

    /** The call is free: it must start the job whose turn it is, or nothing if there is none. */
    async function follow(call, where) {
      await settle();
      const seen = started.splice(0);
      const ready = inState('waiting').filter((job) => call.dueThen.has(job) && job.due <= clock.time);
      const owed = ready.filter((job) => job.due === call.dueThen.get(job));
      let job = owed.find((one) => owed.every((other) => one.due <= other.due));
      // The README leaves it open whether a call runs a job that failed in another call and is due once more.
      job = ready.find((one) => !owed.includes(one) && one.payload === seen[0]?.payload) ?? job;
      const expected = job ? [[job.payload, job.failures + 1]] : [];
      assert.deepEqual(seen.map(({ payload, attempt }) => [payload, attempt]), expected, where);
      Object.assign(call, { job, reply: seen[0] });
      if (job) job.state = 'running';
    }

    async function answer(call, where) {
      const { job, reply } = call;
      if (below(4) === 0) {
        job.state = 'delivered';
        reply.resolve();
      } else {
        const asked = pick([0, 0, 0, 15, 30, 70]);
        const error = asked ? Object.assign(new Error('busy'), { retryAfterMs: asked }) : pick([new Error('no'), null]);
        job.failures += 1;
        job.wait = job.failures === 1 ? options.baseDelayMs : job.wait + job.wait;
        if (job.wait > options.maxDelayMs) job.wait = options.maxDelayMs;
        job.due = clock.time + (asked > job.wait ? asked : job.wait);
        job.state = job.failures === options.maxAttempts ? 'dead' : 'waiting';
        if (job.state === 'dead') dead.push([job.id, job.payload, job.failures]);
        reply.reject(error);
      }
      await follow(call, where);
    }

    for (let step = 0; step < 60 || busy().length > 0; step++) {
      const where = `seed ${seed}, step ${step}`;
      const action = step < 60 ? pick(['add', 'wait', 'wait', 'run', 'run', 'answer', 'answer']) : 'answer';
      if (action === 'add') {
        clock.time += 5; // so that the new jobs were plainly not due at any earlier call
        for (let count = 1 + below(2); count > 0; count--) {
          const payload = `job ${jobs.length}`;
          jobs.push({ id: queue.add(payload), payload, state: 'waiting', due: clock.time, failures: 0 });
        }
      } else if (action === 'wait') {
        clock.time += pick([5, 10, 20, 40]);
      } else if (action === 'run') {
        const due = inState('waiting', 'running').filter((job) => job.due <= clock.time);
        const call = { dueThen: new Map(due.map((job) => [job, job.due])), outcome: 'pending' };
        calls.push(call);
        queue.runDue().then(() => (call.outcome = 'resolved'), () => (call.outcome = 'rejected'));
        await follow(call, where);
        if (!call.job) assert.equal(call.outcome, 'resolved', where);
      } else if (busy().length > 0) {
        await answer(pick(busy()), where);
      }

      const [next = null] = inState('waiting').map((job) => job.due).sort((a, b) => a - b);
      assert.equal(queue.nextDueAt(), next, where);
      assert.equal(queue.size, inState('waiting', 'running').length, where);
      assert.equal(queue.dead.length, dead.length, where);
      for (const call of busy()) assert.equal(call.outcome, 'pending', where);
    }
    const givenUp = queue.dead.map(({ id, payload, attempts }) => [id, payload, attempts]);
    assert.deepEqual(givenUp.sort(), dead.sort(), `seed ${seed}`);
    for (const call of calls) assert.equal(call.outcome, 'resolved', `seed ${seed}`);
  }
});

test('a job that is given up joins the end of the dead list', async () => {
  const { queue } = setUp({ a: failing(), b: failing(), c: failing() }, { maxAttempts: 1 });
  for (const payload of ['a', 'b', 'c']) queue.add(payload);
  await queue.runDue();
  assert.deepEqual(queue.dead.map(({ payload }) => payload), ['a', 'b', 'c']);
});
