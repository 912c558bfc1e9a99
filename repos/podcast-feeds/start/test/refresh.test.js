import assert from 'node:assert/strict';
import test from 'node:test';

import { episode, FEED, openHost } from './host.js';

test('subscribing reads every page, and a refresh fills the inbox', async () => {
  const { host, player, titles } = openHost();
  host.publish([4, 3], [2, 1]);
  const id = await player.subscribe(FEED);
  host.publish([5, 4], [3, 2], [1]);
  assert.deepEqual(await player.refresh(id), { added: ['E5'], withdrawn: [] });
  assert.deepEqual(titles(id), ['E5', 'E4', 'E3', 'E2', 'E1']);
  assert.deepEqual(player.inbox().map((item) => item.title), ['E5']);
});

test('an episode that is taken down goes', async () => {
  const { host, player } = openHost();
  host.publish([3, 2, 1]);
  const id = await player.subscribe(FEED);
  host.publish([3, 1]);
  assert.deepEqual(await player.refresh(id), { added: [], withdrawn: ['E2'] });
});

test('a new episode leaves the back catalogue alone', async () => {
  const { host, player } = openHost();
  host.publish([3, 2, 1]);
  const id = await player.subscribe(FEED);
  host.publish([episode(4, { date: 'Sat, 4 Jan 2025 06:00 GMT' }), 3]);
  assert.deepEqual(await player.refresh(id), { added: ['E4'], withdrawn: [] });
});
