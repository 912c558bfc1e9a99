import assert from 'node:assert/strict';
import test from 'node:test';

import { FILES, openSite, page } from './site.js';

const sorted = (map) => [...map].sort(([a], [b]) => (a < b ? -1 : 1));
const called = (site, kind) => site.calls.filter(([one]) => one === kind).map(([, subject]) => subject).sort();

const nothing = Object.fromEntries(Object.keys(FILES).map((path) => [path, null]));

function built(extra = {}) {
  const site = openSite({ ...FILES, ...extra });
  site.build();
  return site;
}

/** Builds, and compares the output with a new builder's. */
function rebuild(site, changes) {
  const result = site.build(changes);
  assert.deepEqual(sorted(site.out), sorted(built({ ...nothing, ...Object.fromEntries(site.files) }).out));
  return result;
}

test('a first build has the right files, and reports them', () => {
  const site = openSite({ ...FILES, 'static/site.css': 'own', 'content/.hidden.md': '---', 'data/site.json': '{"title":"Mill"}' });
  const paths = ['api/index.html', 'fair/index.html', 'feed.xml', 'hours/index.html', 'news/index.html', 'site.css', 'sitemap.xml'];
  const { written, removed } = site.build();
  assert.deepEqual([[...written].sort(), removed], [paths, []]);
  assert.equal(site.out.get('site.css'), 'own');
  assert.match(site.out.get('feed.xml'), /<title>Mill<\/title>/);
  assert.equal(
    site.out.get('api/index.html'),
    '<a href="/news/">News</a><a href="/hours/">Hours</a><h1>API</h1>2025-04-01<pre><b>open()</b></pre>',
  );
});

for (const [how, away] of [['a draft', (body) => page({ title: 'Hours', draft: true }, body)], ['deleted', () => null]]) {
  for (const [state, body] of [['unchanged', 'Nine to five.'], ['corrected', 'Ten to four.']]) {
    test(`a page that was ${how} comes back ${state}`, () => {
      const site = built();
      assert.deepEqual(rebuild(site, { 'content/hours.md': away('Nine to five.') }).removed, ['hours/index.html']);
      rebuild(site, { 'content/hours.md': away(body) });
      rebuild(site, { 'content/hours.md': page({ title: 'Hours' }, body) });
      assert.ok(site.out.get('hours/index.html').includes(body));
    });
  }
}

test('a page that was away gets the menu that changed meanwhile', () => {
  const site = built();
  rebuild(site, { 'content/hours.md': page({ title: 'Hours', draft: true }, 'Nine to five.') });
  rebuild(site, { 'data/menu.json': '{ "Shop": "/shop/" }' });
  rebuild(site, { 'content/hours.md': FILES['content/hours.md'] });
  assert.match(site.out.get('hours/index.html'), /Shop/);
});

test('a tag page that was away comes back in the present design', () => {
  const site = built({ 'layouts/tag.html': 'old {{page.title}}' });
  rebuild(site, { 'content/fair.md': null });
  rebuild(site, { 'layouts/tag.html': 'new {{page.title}}' });
  rebuild(site, { 'content/fair.md': FILES['content/fair.md'] });
  assert.equal(site.out.get('tags/events/index.html'), 'new events');
});

test('a theme file that was edited while the site overrode it', () => {
  const site = built();
  rebuild(site, { 'static/site.css': 'own' });
  rebuild(site, { 'theme/static/site.css': 'upgraded' });
  rebuild(site, { 'static/site.css': null });
  assert.equal(site.out.get('site.css'), 'upgraded');
});

test('a layout that was edited while no page used it', () => {
  const site = built();
  rebuild(site, { 'content/news.md': page({ title: 'News' }) });
  rebuild(site, { 'theme/layouts/list.html': '{{posts | count}} posts' });
  rebuild(site, { 'content/news.md': FILES['content/news.md'] });
  assert.equal(site.out.get('news/index.html'), '2 posts');
});

test('a change of date alone, or of the time of day, reaches the page, the lists and the feed', () => {
  const site = built();
  for (const [date, order] of [['2025-05-01', '[Fair][API]'], ['2025-04-01', '[API][Fair]'], ['2025-04-01T00:01', '[Fair][API]']]) {
    rebuild(site, { 'content/fair.md': FILES['content/fair.md'].replace('2025-03-01', date) });
    assert.equal(site.out.get('news/index.html'), order);
  }
});

test('a menu in a new order', () => {
  const site = built();
  rebuild(site, { 'data/menu.json': '{ "Hours": "/hours/", "News": "/news/" }' });
  assert.match(site.out.get('api/index.html'), /Hours.*News/);
});

test('values that look alike are told apart', () => {
  const site = built({ 'layouts/list.html': '{{#each data.x}}{{@key}}={{this}}{{#if this}}!{{/if}};{{/each}}' });
  for (const json of ['[0]', '["0"]', '[null]', '[[]]', '[{}]', '{"a":1}', '{"b":1}', '[["b",1]]', '[1,2]', '[12]', '[2]', '["1,2"]']) {
    rebuild(site, { 'data/x.json': json });
  }
});

for (const [name, text, path, expected] of [
  ['layouts/list.html', 'own list', 'news/index.html', /^own list$/],
  ['partials/menu.html', 'own menu', 'hours/index.html', /^own menu<h1>/],
  ['static/site.css', 'own style', 'site.css', /^own style$/],
]) {
  test(`the site's ${name} takes over from the theme's, and gives way again`, () => {
    const site = built();
    const before = site.out.get(path);
    for (let round = 0; round < 2; round++) {
      rebuild(site, { [name]: text });
      assert.match(site.out.get(path), expected);
      rebuild(site, { [name]: null });
      assert.equal(site.out.get(path), before);
    }
  });
}

test('files that the theme gains are found', () => {
  const site = built();
  rebuild(site, { 'theme/layouts/tag.html': '{{#each pages}}{{this.title}}{{/each}}' });
  assert.equal(site.out.get('tags/events/index.html'), 'Fair');
  rebuild(site, { 'theme/data/site.json': '{ "title": "Theme" }' });
  assert.match(site.out.get('feed.xml'), /<title>Theme</);
});

test('an empty file of the site still takes over from the theme', () => {
  const site = built();
  rebuild(site, { 'partials/menu.html': '' });
  assert.match(site.out.get('hours/index.html'), /^<h1>/);
});

test('a mistake is reported in the file that has it, for as long as it is there', () => {
  for (const path of ['theme/partials/menu.html', 'partials/menu.html']) {
    const site = built();
    const before = sorted(site.out);
    assert.throws(() => site.build({ [path]: '{{#if x}}' }), { name: 'SourceError', path });
    assert.throws(() => site.build(), { name: 'SourceError', path });
    assert.deepEqual(sorted(site.out), before);
  }
});

test('a theme file that the site overrides cannot fail the build', () => {
  const site = built({ 'partials/menu.html': 'own' });
  assert.deepEqual(site.build({ 'theme/partials/menu.html': '{{#if' }), { written: [], removed: [] });
});

for (const typo of ['content/api.md', 'content/news.md', 'data/menu.json']) {
  test(`edits saved together with a typo in ${typo} appear once it is mended`, () => {
    const site = built();
    const edits = {
      'content/fair.md': page({ title: 'Spring fair', date: '2025-03-01' }, 'Moved.'),
      'content/hours.md': page({ title: 'Hours' }, 'Closed.'),
      'theme/static/site.css': 'p {}',
    };
    assert.throws(() => site.build({ ...edits, [typo]: '---\ntitle' }), { name: 'SourceError' });
    rebuild(site, { [typo]: FILES[typo] });
    assert.match(site.out.get('hours/index.html'), /Closed/);
  });
}

for (const kind of ['read', 'highlight', 'minify', 'write', 'remove']) {
  test(`a build that is stopped by any one ${kind} does no lasting harm`, () => {
    const changes = {
      'content/api.md': page({ title: 'Calls', url: '/calls/' }, '```js\nshut()\n```'),
      'content/hours.md': page({ title: 'Times', url: '/times/' }),
    };
    for (const next of [{}, FILES]) {
      for (let allowed = 0; allowed < (kind === 'highlight' ? 1 : 2); allowed++) {
        const site = built();
        let count = 0;
        site.fault = (one) => one === kind && count++ === allowed;
        assert.throws(() => site.build(changes), /cannot/);
        site.fault = () => false;
        rebuild(site, next);
      }
    }
  });
}

test('a file from a half-published build is taken down later', () => {
  const site = built();
  let count = 0;
  site.fault = (kind) => kind === 'write' && count++ === 2;
  assert.throws(() => site.build({ 'static/a.txt': 'a', 'static/b.txt': 'b', 'static/c.txt': 'c' }), /cannot/);
  site.fault = () => false;
  rebuild(site, { 'static/a.txt': null, 'static/b.txt': null, 'static/c.txt': null });
});

test('two pages can swap addresses', () => {
  const site = built();
  const swapped = { 'content/hours.md': page({ title: 'Hours', url: '/api/' }), 'content/api.md': page({ title: 'API', url: '/hours/' }) };
  assert.deepEqual(rebuild(site, swapped).removed, []);
  assert.match(site.out.get('api/index.html'), /<h1>Hours/);
});

test('a build with nothing new does nothing, even after pages came and went', () => {
  const site = built();
  for (const changes of [{}, { 'content/hours.md': null }, FILES]) {
    site.build(changes);
    assert.deepEqual(site.build(), { written: [], removed: [] });
    assert.deepEqual(site.calls, []);
  }
});

test('new files and new templates cost no reading or highlighting elsewhere', () => {
  const site = built();
  site.build({ 'static/robots.txt': '', 'partials/unused.html': '' });
  assert.deepEqual([called(site, 'highlight'), called(site, 'minify'), called(site, 'write')], [[], [], ['robots.txt']]);
  site.build({ 'partials/menu.html': 'own' });
  assert.deepEqual([called(site, 'read'), called(site, 'highlight')], [['partials/menu.html'], []]);
  assert.deepEqual(called(site, 'minify'), ['api/index.html', 'fair/index.html', 'hours/index.html']);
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

test('random weeks of editing match a new builder, with no needless work', () => {
  for (let seed = 1; seed <= 3; seed++) {
    const { below, pick } = dice(seed);
    const site = built();
    const fields = { a: {}, b: {}, c: {} };
    const options = {
      title: ['One', 'Two'],
      date: ['2025-01-01', '2025-06-01', '2025-06-01T08:00'],
      tags: ['[]', '[events]', '[events, shop]'],
      draft: [true, false, false],
      layout: ['page', 'page', 'list'],
      body: ['Plain.', 'See [[a]].', 'See [[b]] and [[c]].'],
    };
    const others = {
      'layouts/page.html': [null, '{{{content}}}{{tags | count}}', '{{> menu}}{{page.date | long}}'],
      'partials/menu.html': [null, '{{data.site.title}}'],
      'layouts/tag.html': [null, 'Tag {{page.title}}'],
      'theme/layouts/tag.html': [null, '{{#each pages}}{{this.url}}{{this.date | day}}{{/each}}'],
      'theme/layouts/list.html': [FILES['theme/layouts/list.html'], '{{#each pages}}{{this.title}}{{/each}}'],
      'data/menu.json': [null, '{"A":"/a/","B":"/b/"}', '{"B":"/b/","A":"/a/"}'],
      'theme/data/site.json': [null, '{"title":"Mill"}'],
      'static/site.css': [null, 'p {}'],
    };

    function change() {
      if (below(2)) {
        const path = pick(Object.keys(others));
        return { [path]: pick(others[path]) };
      }
      const name = pick(Object.keys(fields));
      const option = pick(Object.keys(options));
      fields[name][option] = pick(options[option]);
      const { body, ...front } = fields[name];
      return { [`content/${name}.md`]: below(8) ? page(front, body) : null };
    }

    let afterSuccess = true;
    const read = new Set(called(site, 'read'));
    for (let step = 0; step < 30; step++) {
      const changes = { ...change(), ...change() };
      for (const path of Object.keys(changes)) read.delete(path);
      const before = new Map(site.out);
      if (below(5) === 0) {
        let countdown = below(6);
        site.fault = () => countdown-- === 0;
        try {
          site.build(changes);
        } catch (error) {
          assert.match(error.message, /^cannot/);
          afterSuccess = false;
        }
        site.fault = () => false;
        if (!afterSuccess) read.clear();
        continue;
      }

      const { written, removed } = rebuild(site, changes);
      if (afterSuccess) {
        const where = `seed ${seed}, step ${step}`;
        const different = [...site.out.keys()].filter((path) => site.out.get(path) !== before.get(path)).sort();
        assert.deepEqual([called(site, 'write'), [...written].sort()], [different, different], where);
        assert.deepEqual([...removed].sort(), [...before.keys()].filter((path) => !site.out.has(path)).sort(), where);
        assert.deepEqual(called(site, 'minify').filter((path) => !different.includes(path)), [], where);
        assert.deepEqual(called(site, 'read').filter((path) => read.has(path)), [], where);
        assert.deepEqual(called(site, 'highlight'), [], where);
      }
      for (const path of called(site, 'read')) read.add(path);
      afterSuccess = true;
    }
  }
});
