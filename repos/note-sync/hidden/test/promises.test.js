import assert from 'node:assert/strict';
import test from 'node:test';

import { Server } from '../src/index.js';
import { mobile, wired } from './network.js';

async function syncFully(device) {
  const call = await device.begin();
  await device.drain();
  assert.equal(call.state, 'resolved');
}

async function failAll(device) {
  for (let count = 0; device.open.length > 0; count++) {
    assert.ok(count < 20, 'failed requests are repeated without end');
    await device.open[0].fail();
  }
}

/** A phone and a laptop that both have two notes. */
async function setUp(options) {
  const server = new Server(options);
  const [phone, laptop] = [mobile(server, 'phone'), wired(server, 'laptop')];
  const [diary, orders] = ['Diary', 'Orders'].map((title) => laptop.notes.create({ title }));
  await laptop.sync();
  await syncFully(phone);
  phone.log.length = 0;
  return { server, phone, laptop, diary, orders };
}

const sent = (device, kind) => device.log.filter((request) => request.kind === kind);

for (const lost of ['request', 'reply']) {
  for (const restart of [false, true]) {
    test(`edits after a lost ${lost} arrive once${restart ? ', across a restart' : ''}`, async () => {
      let { server, phone, diary } = await setUp();
      phone.notes.append(diary, 'one ');
      const call = await phone.begin();
      await phone.waiting('pull').answer();
      if (lost === 'reply') phone.waiting('push').arrive();
      await failAll(phone);
      assert.equal(call.state, 'rejected');
      if (restart) phone = mobile(server, 'phone', phone.storage);
      phone.notes.append(diary, 'two');
      phone.notes.update(diary, { title: 'Site diary' });
      await syncFully(phone);
      for (const note of [server.inspect(diary), phone.notes.get(diary)]) {
        assert.deepEqual([note.title, note.body], ['Site diary', 'one two']);
      }
      assert.equal(phone.status().pending, 0);
    });
  }
}

test('an app that is killed in the middle of a push loses nothing', async () => {
  const { server, phone, diary } = await setUp();
  phone.notes.append(diary, 'one ');
  await phone.begin();
  phone.waiting('push').arrive();
  const again = mobile(server, 'phone', phone.storage);
  again.notes.append(diary, 'two');
  await syncFully(again);
  assert.equal(server.inspect(diary).body, 'one two');
});

test('a restart keeps what was downloaded and what was acknowledged', async () => {
  const { server, phone, diary } = await setUp();
  phone.notes.append(diary, 'one');
  await phone.begin();
  await phone.waiting('pull').answer();
  await phone.waiting('push').answer();
  const again = mobile(server, 'phone', phone.storage);
  assert.deepEqual(again.notes.list().map((note) => note.body), ['one', '']);
  assert.equal(again.status().pending, 0);
  await again.begin();
  assert.ok(again.waiting('pull').body.cursor >= 2);
});

test('a download that overtakes an upload neither doubles nor drops anything', async () => {
  const { server, phone, diary, orders } = await setUp();
  phone.notes.append(diary, 'one ');
  phone.notes.append(orders, 'sand ');
  await phone.begin();
  phone.waiting('push').arrive();
  phone.notes.append(orders, 'lime');
  phone.notes.append(diary, 'two');
  const bodies = () => phone.notes.list().map((note) => note.body);
  await phone.waiting('pull').answer();
  assert.deepEqual(bodies(), ['one two', 'sand lime']);
  await phone.waiting('push').answer();
  assert.deepEqual(bodies(), ['one two', 'sand lime']);
  await phone.drain();
  await syncFully(phone);
  assert.deepEqual([diary, orders].map((id) => server.inspect(id).body), ['one two', 'sand lime']);
});

test('a late reply to a push does not bring back a deleted note', async () => {
  const { phone, laptop, diary } = await setUp();
  phone.notes.append(diary, 'one');
  await phone.begin();
  phone.waiting('push').arrive();
  laptop.notes.remove(diary);
  await laptop.sync();
  await phone.waiting('pull').answer();
  assert.equal(phone.notes.get(diary), null);
  await phone.begin();
  await phone.waiting('pull').answer();
  await phone.drain();
  assert.deepEqual(phone.notes.list().map((note) => note.title), ['Orders']);
  assert.throws(() => phone.notes.append(diary, 'two'), { name: 'NoSuchNote' });
});

test('a late page does not undo an acknowledged edit or deletion', async () => {
  const { phone, laptop, diary, orders } = await setUp();
  for (const id of [diary, orders]) laptop.notes.append(id, 'old ');
  await laptop.sync();
  phone.notes.append(diary, 'new');
  phone.notes.remove(orders);
  await phone.begin();
  phone.waiting('pull').arrive();
  await phone.waiting('push').answer();
  await phone.waiting('pull').answer();
  assert.deepEqual(phone.notes.list().map((note) => note.body), ['old new']);
});

test('a new note stays on the screen when the feed has passed its first revision', async () => {
  const { phone, laptop, orders } = await setUp({ pageSize: 1 });
  const id = phone.notes.create({ body: 'mine ' });
  await phone.begin();
  phone.waiting('push').arrive();
  await laptop.sync();
  laptop.notes.append(orders, 'sand');
  laptop.notes.append(id, 'yours');
  await laptop.sync();
  await phone.waiting('pull').answer();
  await phone.waiting('push').answer();
  assert.equal(phone.notes.get(id)?.body, 'mine ');
  await phone.drain();
  assert.equal(phone.notes.get(id).body, 'mine yours');
});

test('an edit to a note that was deleted elsewhere leaves the outbox', async () => {
  const { phone, laptop, diary } = await setUp();
  laptop.notes.remove(diary);
  await laptop.sync();
  phone.notes.append(diary, 'too late');
  await syncFully(phone);
  assert.equal(phone.notes.get(diary), null);
  assert.equal(phone.status().pending, 0);
});

test('calls during a download wait for one more, again and again', async () => {
  const { phone, laptop, diary } = await setUp();
  await phone.begin();
  for (const title of ['First', 'Second', 'Third']) {
    phone.waiting('pull').arrive();
    laptop.notes.update(diary, { title });
    await laptop.sync();
    const calls = [await phone.begin(), await phone.begin(), await phone.begin()];
    assert.equal(phone.open.length, 1);
    await phone.waiting('pull').answer();
    assert.deepEqual(calls.map((call) => call.state), ['pending', 'pending', 'pending']);
  }
  await phone.drain();
  assert.equal(phone.notes.get(diary).title, 'Third');
  assert.deepEqual(phone.log.map((request) => request.kind), ['pull', 'pull', 'pull', 'pull']);
});

test('a call behind a download that fails is not left hanging', async () => {
  const { phone, laptop, diary } = await setUp();
  await phone.begin();
  laptop.notes.update(diary, { title: 'New' });
  await laptop.sync();
  const call = await phone.begin();
  await phone.waiting('pull').fail();
  await phone.drain();
  assert.notEqual(call.state, 'pending');
  if (call.state === 'resolved') assert.equal(phone.notes.get(diary).title, 'New');
  await phone.begin();
  phone.waiting('pull').arrive();
  laptop.notes.update(diary, { title: 'Newer' });
  await laptop.sync();
  await syncFully(phone);
  assert.equal(phone.notes.get(diary).title, 'Newer');
});

test('a stuck upload does not hold up downloads, nor a stuck download uploads', async () => {
  const { server, phone, laptop, diary, orders } = await setUp();
  phone.notes.append(diary, 'one ');
  for (const title of ['First', 'Second']) {
    laptop.notes.update(orders, { title });
    await laptop.sync();
    await phone.begin();
    await phone.waiting('pull').answer();
    assert.equal(phone.notes.get(orders).title, title);
  }
  await phone.drain();
  for (const word of ['two ', 'three']) {
    phone.notes.append(diary, word);
    await phone.begin();
    await phone.waiting('push').answer();
  }
  assert.equal(server.inspect(diary).body, 'one two three');
});

test('a run of edits travels as one operation, before and after a failure', async () => {
  const { server, phone, diary } = await setUp();
  for (const letter of 'abcdef') phone.notes.append(diary, letter);
  await phone.begin();
  assert.equal(phone.waiting('push').body.operations.length, 1);
  await failAll(phone);
  for (const letter of 'ghijkl') phone.notes.append(diary, letter);
  await phone.begin();
  assert.ok(phone.waiting('push').body.operations.length <= 2);
  for (const letter of 'mnopqr') phone.notes.append(diary, letter);
  await phone.waiting('push').answer();
  await syncFully(phone);
  assert.equal(sent(phone, 'push').at(-1).body.operations.length, 1);
  assert.equal(server.inspect(diary).body, 'abcdefghijklmnopqr');
});

test('edits made after a restart are merged with each other', async () => {
  const { server, phone, diary } = await setUp();
  phone.notes.append(diary, 'a');
  const again = mobile(server, 'phone', phone.storage);
  for (const letter of 'bcdef') again.notes.append(diary, letter);
  await again.begin();
  assert.ok(again.waiting('push').body.operations.length <= 2);
});

test('a long backlog goes up in batches, in order', async () => {
  const { server, phone, diary, orders } = await setUp({ pageSize: 1 });
  const numbers = Array.from({ length: 25 }, (_, index) => `${index} `);
  for (const text of numbers) for (const id of [diary, orders]) phone.notes.append(id, text);
  await syncFully(phone);
  assert.deepEqual([diary, orders].map((id) => server.inspect(id).body), [numbers.join(''), numbers.join('')]);
  assert.equal(sent(phone, 'push').length, 3);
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

test('random journeys keep every promise', async () => {
  for (let seed = 1; seed <= 25; seed++) {
    const { below, pick } = dice(seed);
    const server = new Server({ pageSize: pick([1, 2, 50]) });
    const words = (note) => note.body.split(' ').filter(Boolean);
    const written = new Map();
    const removed = new Set();
    const users = ['a', 'b'].map((name) => ({ name, device: mobile(server, name), shown: new Map(), calls: [] }));

    /** The note has all of these words, unless it has been deleted. */
    function assertHolds(note, id, expected, where) {
      if (note) assert.deepEqual(expected.filter((word) => !words(note).includes(word)), [], where);
      else assert.ok(removed.has(id), `${where}: ${id} is missing`);
    }

    function check({ name, device, shown, calls }, where) {
      assert.equal(new Set(device.open.map((request) => request.kind)).size, device.open.length, where);
      for (const id of written.keys()) {
        const note = device.notes.get(id);
        if (shown.get(id) === null) assert.equal(note, null, `${where}: ${id} is back`);
        else if (shown.has(id)) assertHolds(note, id, shown.get(id), where);
        if (note) assert.equal(new Set(words(note)).size, words(note).length, `${where}: doubled text`);
        if (note || shown.has(id)) shown.set(id, note && words(note));
      }
      for (const entry of calls.filter(({ call, checked }) => call.state === 'resolved' && !checked)) {
        entry.checked = true;
        for (const [id, all] of entry.written) {
          const own = all.filter((word) => word.startsWith(name));
          if (own.length > 0) assertHolds(server.inspect(id), id, own, where);
        }
        for (const [id, note] of entry.onServer) if (note) assertHolds(device.notes.get(id), id, words(note), where);
      }
    }

    for (let step = 0; step < 90; step++) {
      const user = pick(users);
      const { name, device } = user;
      const word = `${name}${step}`;
      const id = pick(device.notes.list())?.id;
      const request = pick(device.open);
      const roll = below(40);
      if (!id || roll < 1) {
        written.set(device.notes.create({ body: `${word} ` }), [word]);
      } else if (roll < 12) {
        device.notes.append(id, `${word} `);
        written.get(id).push(word);
      } else if (roll < 13) {
        device.notes.remove(id);
        removed.add(id);
      } else if (roll < 14) {
        Object.assign(user, { device: mobile(server, name, device.storage), calls: [] });
      } else if (roll < 19 || !request) {
        const onServer = [...written.keys()].map((one) => [one, server.inspect(one)]);
        user.calls.push({ written: structuredClone(written), onServer, call: await device.begin() });
      } else if (roll < 28) {
        request.arrive();
      } else {
        await (roll < 37 ? request.answer() : request.fail());
      }
      check(user, `seed ${seed}, step ${step}`);
    }

    for (const user of [...users, ...users]) {
      await user.device.drain();
      await syncFully(user.device);
      check(user, `seed ${seed}`);
      assert.ok(user.calls.every(({ call }) => call.state !== 'pending'), `seed ${seed}`);
    }
    for (const [id, all] of written) {
      const note = server.inspect(id);
      assert.equal(note === null, removed.has(id), `seed ${seed}`);
      for (const { name, device } of users) {
        const own = (list) => list.filter((word) => word.startsWith(name));
        if (note) assert.deepEqual(own(words(note)), own(all), `seed ${seed}`);
        assert.deepEqual(device.notes.get(id), note && { id, ...note }, `seed ${seed}`);
      }
    }
  }
});
