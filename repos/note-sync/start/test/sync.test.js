import assert from 'node:assert/strict';
import test from 'node:test';

import { Server } from '../src/index.js';
import { mobile, wired } from './network.js';

test('a note travels between devices', async () => {
  const server = new Server();
  const [phone, laptop] = [wired(server, 'phone'), wired(server, 'laptop')];
  const id = phone.notes.create({ title: 'Diary', tags: ['#Work'] });
  phone.notes.append(id, 'Rain.');
  await phone.sync();
  await laptop.sync();
  assert.deepEqual(laptop.notes.list(), [
    { id, title: 'Diary', body: 'Rain.', pinned: false, colour: 'plain', tags: ['work'] },
  ]);
  assert.deepEqual(phone.status(), { pending: 0 });
});

test('text typed during an upload follows it', async () => {
  const server = new Server();
  const phone = mobile(server, 'phone');
  const id = phone.notes.create({ body: 'one ' });
  await phone.begin();
  phone.notes.append(id, 'two');
  await phone.waiting('push').answer();
  await phone.drain();
  assert.equal(server.inspect(id).body, 'one two');
});

test('refreshing twice shows what the laptop wrote in between', async () => {
  const server = new Server();
  const [phone, laptop] = [mobile(server, 'phone'), wired(server, 'laptop')];
  await phone.begin();
  phone.waiting('pull').arrive();
  laptop.notes.create({ title: 'Orders' });
  await laptop.sync();
  const call = await phone.begin();
  await phone.drain();
  assert.equal(call.state, 'resolved');
  assert.deepEqual(phone.search('orders').map((hit) => hit.title), ['Orders']);
});
