import assert from 'node:assert/strict';
import test from 'node:test';

import { openSite, page } from './site.js';

test('a first build publishes everything', () => {
  const site = openSite();
  assert.equal(site.build().written.length, 7);
  assert.equal(site.out.get('news/index.html'), '[API][Fair]');
  assert.match(site.out.get('fair/index.html'), /See <a href="\/hours\/">Hours<\/a>/);
});

test('an edit rewrites only its page', () => {
  const site = openSite();
  site.build();
  const result = site.build({ 'content/hours.md': page({ title: 'Hours' }, 'Ten to four.') });
  assert.deepEqual(result, { written: ['hours/index.html'], removed: [] });
});

test('a post with a new date moves on the news page', () => {
  const site = openSite();
  site.build();
  site.build({ 'content/fair.md': page({ title: 'Fair', date: '2025-05-01', tags: '[events]' }, 'See [[hours]]!') });
  assert.equal(site.out.get('news/index.html'), '[Fair][API]');
});
