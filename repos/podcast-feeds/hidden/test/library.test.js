import assert from 'node:assert/strict';
import test from 'node:test';

import { createPlayer } from '../src/player.js';
import { dayOf, episode, FEED, openHost, pageUrl, rss } from './host.js';

const NOTHING = { added: [], withdrawn: [] };
const names = (...numbers) => numbers.map((number) => `E${number}`);
const redirect = (status, location) => ({ status, headers: { location } });

async function subscribed(...pages) {
  const state = openHost();
  state.host.publish(...pages);
  const id = await state.player.subscribe(FEED);
  const refresh = () => {
    state.host.log.length = 0;
    return state.player.refresh(id);
  };
  const view = () => [state.player.shows(), state.player.episodes(id), state.player.inbox()];
  return { ...state, id, refresh, view };
}

test('dates are read in every form that is promised, and in no other', async () => {
  const at = (text) => Date.parse(`${text}Z`);
  const dates = [
    ['Tue, 04 Mar 2025 06:07:08 GMT', at('2025-03-04T06:07:08')],
    ['Tue, 4 Mar 2025 06:07 GMT', at('2025-03-04T06:07')],
    ['4 Mar 25 06:07:08 UT', at('2025-03-04T06:07:08')],
    ['29 Feb 00 23:59 Z', at('2000-02-29T23:59')],
    ['31 Dec 99 12:00 UTC', at('2099-12-31T12:00')],
    ['31 Dec 1999 12:00:00 EST', at('1999-12-31T17:00')],
    ['1 Jul 2025 20:00 PDT', at('2025-07-02T03:00')],
    ['1 Jan 2025 00:10 +0545', at('2024-12-31T18:25')],
    ['1 Jan 2025 00:10:00 -0330', at('2025-01-01T03:40')],
    ['2025-03-04T06:07:08+01:00', at('2025-03-04T05:07:08')],
    ...['', 'soon', '30 Feb 2025 06:00 GMT', '4 Mai 2025 06:00:00 GMT', '4 Mar 2025 06:00 CET', '4 Mar 2025 06:00', '4 Mar 2025'].map(
      (text) => [text, null],
    ),
  ];
  const { player, id } = await subscribed(dates.map(([date], index) => episode(index, { date })));
  const read = new Map(player.episodes(id).map((item) => [item.title, item.publishedAt]));
  assert.deepEqual(dates.map(([date], index) => [date, read.get(`E${index}`)]), dates);
});

test('an undated episode says nothing about how far back a page reaches', async () => {
  const { host, refresh, titles, id } = await subscribed([5, 4, 3, 2, 1]);
  const bonus = episode(6, { date: 'soon' });
  host.publish([bonus]);
  assert.deepEqual(await refresh(), { added: ['E6'], withdrawn: [] });
  host.publish([5, bonus, 3]);
  assert.deepEqual(await refresh(), { added: [], withdrawn: ['E4'] });
  host.publish([5, 3]);
  assert.deepEqual(await refresh(), NOTHING);
  assert.deepEqual(titles(id), names(5, 3, 2, 1, 6));
});

test('trailers, empty feeds and episodes as old as the oldest withdraw nothing', async () => {
  const [early, late] = [1, 9].map((number) => episode(number, { type: 'trailer' }));
  const twin = episode(4, { guid: 'twin', title: 'Twin' });
  const { host, refresh } = await subscribed([late, 5, 4, twin, 3, 2, early]);
  for (const page of [[early, 5, 4], [early], []]) {
    host.publish(page);
    assert.deepEqual(await refresh(), NOTHING);
  }
});

test('a withdrawn episode comes back as it was, with its new title', async () => {
  const { host, player, refresh, id } = await subscribed([3, 2, 1]);
  const before = player.episodes(id)[0];
  player.listen(before.id, 90);
  host.publish([2, 1]);
  assert.deepEqual(await refresh(), { added: [], withdrawn: ['E3'] });
  host.publish([episode(3, { title: 'Corrected' }), 2], [1]);
  assert.deepEqual(await refresh(), NOTHING);
  assert.equal(host.log.length, 1);
  const after = player.episodes(id)[0];
  assert.deepEqual([after.id, after.title, after.position, player.inbox()], [before.id, 'Corrected', 90, []]);
});

const FAILURES = {
  'a lost connection': new Error('reset'),
  'a server error': { status: 503 },
  'a sign-in page': { status: 200, headers: { etag: '"portal"' }, body: '<html></html>' },
};
for (const [name, failure] of Object.entries(FAILURES)) {
  for (const number of [1, 2, 3]) {
    test(`${name} at page ${number} leaves no trace`, async () => {
      const { host, player, refresh, view, titles, id } = await subscribed([3, 2, 1]);
      const before = view();
      host.publish([8, 7], [6, 5], [4, episode(3, { title: 'Edited' })], [1]);
      host.overrides.set(pageUrl(number), failure);
      await assert.rejects(refresh(), { name: 'FeedError' });
      assert.deepEqual(view(), before);
      host.overrides.clear();
      assert.deepEqual(await refresh(), { added: names(8, 7, 6, 5, 4), withdrawn: ['E2'] });
      assert.deepEqual(titles(id), [...names(8, 7, 6, 5, 4), 'Edited', 'E1']);
      assert.deepEqual(player.inbox().map((item) => item.title), names(8, 7, 6, 5, 4));
    });
  }
}

test('a failed refresh does not edit, rename or move anything, nor forget what is unchanged', async () => {
  const { host, refresh, view } = await subscribed([2, 1]);
  const before = view();
  const moved = 'https://new.example/feed';
  host.overrides.set(FEED, redirect(301, moved));
  host.bodies.set(moved, rss([episode(3), episode(2, { title: 'Edited' })], { title: 'Renamed', next: '/gone' }));
  await assert.rejects(refresh(), { name: 'FeedError', status: 404 });
  assert.deepEqual(view(), before);
  host.overrides.clear();
  await refresh();
  assert.deepEqual(host.log, [[FEED, 304]]);
  assert.deepEqual(view(), before);
});

test('a page that was cut short is downloaded again', async () => {
  const { host, refresh } = await subscribed([1]);
  host.publish([2, 1]);
  // The host numbers its versions, and this is its second.
  host.overrides.set(FEED, { status: 200, headers: { etag: '"1"' }, body: host.bodies.get(FEED).slice(0, -20) });
  await assert.rejects(refresh(), { name: 'FeedError' });
  host.overrides.clear();
  assert.deepEqual((await refresh()).added, ['E2']);
});

test('a show that is added again has every page', async () => {
  const { player, titles, id } = await subscribed([5, 4], [3, 2], [1]);
  player.unsubscribe(id);
  assert.throws(() => player.unsubscribe(id), { name: 'NotFound' });
  assert.deepEqual(player.shows(), []);
  assert.deepEqual(titles(await player.subscribe(FEED)), names(5, 4, 3, 2, 1));
});

test('a subscription that failed can be tried again', async () => {
  const { host, player, titles } = openHost();
  host.publish([3], [2], [1]);
  host.overrides.set(pageUrl(3), new Error('reset'));
  await assert.rejects(player.subscribe(FEED), { name: 'FeedError' });
  assert.deepEqual(player.shows(), []);
  host.overrides.clear();
  assert.deepEqual(titles(await player.subscribe(FEED)), names(3, 2, 1));
});

test('subscribing twice is refused, and costs the first subscription nothing', async () => {
  const { host, player, refresh } = await subscribed([1]);
  host.publish([2, 1]);
  host.overrides.set('https://old.example/feed', redirect(301, FEED));
  await assert.rejects(player.subscribe(FEED), { name: 'AlreadySubscribed' });
  await assert.rejects(player.subscribe('https://old.example/feed'), { name: 'AlreadySubscribed' });
  assert.deepEqual((await refresh()).added, ['E2']);
});

test('two shows that share an archive both get it', async () => {
  const { host, player, titles } = await subscribed([3], [2, 1]);
  host.bodies.set('https://daily.example/members', rss([episode(4)], { next: pageUrl(2) }));
  assert.deepEqual(titles(await player.subscribe('https://daily.example/members')), names(4, 2, 1));
});

test('an unchanged page is not downloaded, and ends the reading', async () => {
  const { host, refresh } = await subscribed([4, 3], [2], [1]);
  for (const first of [[5, 4, 3], [6, 5, 4, 3]]) {
    assert.deepEqual(await refresh(), NOTHING);
    assert.deepEqual(host.log, [[FEED, 304]]);
    host.publish(first, [2], [1]);
    await refresh();
    assert.deepEqual(host.log, [[FEED, 200], [pageUrl(2), 304]]);
  }
});

test('a page that only repeats an episode that is new in this refresh does not end it', async () => {
  const { host, player, refresh, titles, id } = await subscribed([1]);
  host.publish([4, 3], [episode(3, { title: 'Stale' })], [2, 1]);
  assert.deepEqual(await refresh(), { added: names(4, 3, 2), withdrawn: [] });
  assert.deepEqual(titles(id), names(4, 3, 2, 1));
  assert.equal(player.inbox().length, 3);
});

test('pages that link in a ring are read once, and the first names the show', async () => {
  const { host, player, titles } = openHost();
  host.bodies.set(FEED, rss([episode(2)], { next: pageUrl(2) }));
  host.bodies.set(pageUrl(2), rss([episode(1)], { next: FEED, title: 'Archive' }));
  assert.deepEqual(titles(await player.subscribe(FEED)), names(2, 1));
  assert.equal(host.log.length, 2);
  assert.deepEqual(player.shows().map(({ url, title }) => [url, title]), [[FEED, 'Daily']]);
});

for (const [statuses, home] of [[[301], 1], [[302], 0], [[308, 307], 1], [[302, 301], 0], [[301, 301, 308, 301, 301], 5]]) {
  test(`after redirects ${statuses} the show is at the right address, and is asked for conditionally`, async () => {
    const { host, player, refresh } = await subscribed([1]);
    const hop = (number) => (number === 0 ? FEED : `https://host${number}.example/show/feed`);
    statuses.forEach((status, index) => host.overrides.set(hop(index), redirect(status, hop(index + 1))));
    host.bodies.set(hop(statuses.length), rss([episode(2), episode(1)]));
    assert.deepEqual((await refresh()).added, ['E2']);
    assert.equal(player.shows()[0].url, hop(home));
    assert.equal(player.inbox()[0].audioUrl, `https://host${statuses.length}.example/e2.mp3`);
    await refresh();
    assert.deepEqual(host.log.at(-1), [hop(statuses.length), 304]);
  });
}

test('a refresh brings the details of the show up to date', async () => {
  const { host, player, refresh } = await subscribed([1]);
  const details = () => player.shows().map(({ title, artwork, complete }) => [title, artwork, complete]);
  assert.deepEqual(details(), [['Daily', null, false]]);
  const extra = '<itunes:image href="/cover.png"/><itunes:complete>Yes</itunes:complete></channel>';
  host.bodies.set(FEED, rss([episode(1)], { title: '' }).replace('</channel>', extra));
  await refresh();
  assert.deepEqual(details(), [['daily.example', 'https://daily.example/cover.png', true]]);
});

test('each episode has an id of its own, which is good while it is listed', async () => {
  const { host, player, refresh, id } = await subscribed([3, 2], [1]);
  const gone = player.episodes(id)[0].id;
  host.publish([5, 4], [2, 1]);
  await refresh();
  assert.equal(new Set([gone, ...player.episodes(id).map((item) => item.id)]).size, 5);
  assert.throws(() => player.listen(gone, 10), { name: 'NotFound' });
});

test('a redirect to nowhere, or without end, fails', async () => {
  const { host, refresh } = await subscribed([1]);
  for (const location of [undefined, FEED]) {
    host.overrides.set(FEED, redirect(302, location));
    await assert.rejects(refresh(), { name: 'FeedError', kind: 'redirect' });
  }
});

test('a host that gives only a time of last change is asked conditionally too', async () => {
  const stamp = 'Wed, 01 Jan 2025 06:00:00 GMT';
  const asked = [];
  const http = async (url, headers) => {
    asked.push(headers['if-modified-since']);
    return { status: 200, headers: { 'last-modified': stamp }, body: rss([episode(1)]) };
  };
  const player = createPlayer({ http });
  await player.refresh(await player.subscribe(FEED));
  assert.deepEqual(asked, [undefined, stamp]);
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

test('random months of publishing agree with the rules applied to plain lists', async () => {
  for (let seed = 1; seed <= 12; seed++) {
    const { below, pick } = dice(seed);
    const size = 2 + below(3);
    const catalogue = [];
    let pages;
    let known = new Map();
    let lastRead = new Map();
    const { host, player, titles } = openHost();

    function release() {
      const number = catalogue.length + 1;
      const full = episode(number).date;
      const date = pick([full, full, full.replace(':00 GMT', ' GMT'), full.replace('2025', '25'), 'soon']);
      const time = date === 'soon' ? null : dayOf(number);
      catalogue.unshift({ ...episode(number, { date }), time, type: below(10) ? 'full' : 'trailer', down: false });
    }

    function publish() {
      const live = catalogue.filter((item) => !item.down);
      pages = [live.splice(0, size)];
      while (live.length > 0) pages.push(live.splice(0, size));
      host.publish(...pages);
    }

    /** What a refresh is to do: null if it meets the broken page. */
    function expect(broken) {
      const [read, requests, bodies] = [[], [], new Map(lastRead)];
      for (const [index, page] of pages.entries()) {
        const url = pageUrl(index + 1);
        if (url === broken) return null;
        const unchanged = lastRead.get(url) === host.bodies.get(url);
        requests.push([url, unchanged ? 304 : 200]);
        if (unchanged) break;
        bodies.set(url, host.bodies.get(url));
        read.push(...page);
        if (page.every((item) => known.has(item))) break;
      }
      const dated = (item) => item.type === 'full' && item.time !== null;
      const overtaken = (item) => read.some((other) => dated(other) && other.time < item.time);
      const added = read.filter((item) => !known.has(item));
      const withdrawn = catalogue.filter((item) => known.get(item) && !read.includes(item) && dated(item) && overtaken(item));
      for (const item of read) known.set(item, true);
      for (const item of withdrawn) known.set(item, false);
      lastRead = bodies;
      return { added, withdrawn, requests };
    }

    const inOrder = (items) =>
      [...items].sort((a, b) => b.time - a.time || (a.title < b.title ? -1 : 1)).map((item) => item.title);

    let id = null;
    let inbox = [];
    for (let step = 0; step < 14; step++) {
      const where = `seed ${seed}, step ${step}`;
      for (let count = step === 0 ? 5 : pick([0, 0, 1, 2, 5]); count > 0; count--) release();
      if (below(2)) pick(catalogue.slice(0, 6)).down = below(3) > 0;
      publish();
      if (id !== null && below(10) === 0) {
        player.unsubscribe(id);
        [id, inbox, known, lastRead] = [null, [], new Map(), new Map()];
      }

      const broken = below(3) === 0 ? pageUrl(1 + below(3)) : null;
      host.overrides = new Map([[broken, pick(Object.values(FAILURES))]]);
      host.log.length = 0;
      const expected = expect(broken);
      if (!expected) {
        await assert.rejects(id === null ? player.subscribe(FEED) : player.refresh(id), { name: 'FeedError' }, where);
      } else if (id === null) {
        id = await player.subscribe(FEED);
      } else {
        const { added, withdrawn } = expected;
        assert.deepEqual(await player.refresh(id), { added: inOrder(added), withdrawn: inOrder(withdrawn) }, where);
        inbox.push(...added);
      }
      if (expected) assert.deepEqual(host.log, expected.requests, where);
      if (id !== null) assert.deepEqual(titles(id), inOrder(catalogue.filter((item) => known.get(item))), where);
      assert.deepEqual(player.inbox().map((item) => item.title), inOrder(inbox.filter((item) => known.get(item))), where);
    }
  }
});
