import assert from 'node:assert/strict';
import test from 'node:test';

import { MINUTE, OPENING, openShop } from './shop.js';

const SKUS = ['hammock', 'tent', 'mug', 'kettle', 'festival'];
const CATEGORIES = ['outdoor', 'camping', 'tents', 'kitchen', 'gifts'];
const at = (minutes) => OPENING + minutes * MINUTE;

/** Views every product and then every page, and returns the SKUs that cost a tax call. */
function browse(shop) {
  shop.tax.calls.length = 0;
  SKUS.forEach((sku) => shop.net(sku));
  CATEGORIES.forEach((id) => shop.rows(id));
  return [...shop.tax.calls].sort();
}

function assertCallsOnlyFor(shop, allowed) {
  assert.deepEqual(browse(shop).filter((sku) => !allowed.includes(sku)), []);
  assert.deepEqual(browse(shop), []);
}

for (const categoryId of ['outdoor', 'camping', 'tents']) {
  test(`adding, editing and removing a promotion on ${categoryId} reaches the tent`, () => {
    const shop = openShop();
    const seen = () => [shop.net('tent'), shop.net('festival'), shop.rows('tents')[0][1]];
    browse(shop);
    const id = shop.promotions.add({ target: { categoryId }, percent: 20 });
    assert.deepEqual(seen(), [8000, 10000, 9600]);
    shop.promotions.edit(id, { percent: 50 });
    assert.deepEqual(seen(), [5000, 7000, 6000]);
    shop.promotions.remove(id);
    assert.deepEqual(seen(), [10000, 12000, 12000]);
  });
}

test('a list price reaches kits and pages in every country', () => {
  const shop = openShop();
  browse(shop);
  shop.price('mug', 'DE');
  shop.price('festival', 'DE');
  shop.catalog.setListPrice('mug', 4000);
  assert.deepEqual(shop.rows('kitchen'), [['kettle', 3600], ['mug', 4800]]);
  assert.deepEqual(shop.rows('gifts'), [['festival', 21600]]);
  assert.equal(shop.price('festival', 'DE').gross, 21420);
});

test('a change reaches a kit of kits', () => {
  const shop = openShop();
  shop.catalog.addKit({ sku: 'crew', name: 'Crew kit', categoryId: 'gifts', parts: [{ sku: 'festival', quantity: 3 }] });
  browse(shop);
  shop.promotions.add({ target: { categoryId: 'camping' }, percent: 10 });
  assert.equal(shop.net('crew'), 33000);
});

test('a new name reaches the category page', () => {
  const shop = openShop();
  browse(shop);
  shop.catalog.rename('tent', 'Tunnel tent');
  assert.equal(shop.categoryPage('camping', 'FR')[0].name, 'Tunnel tent');
});

test('a moved product changes pages and promotions', () => {
  const shop = openShop();
  shop.promotions.add({ target: { categoryId: 'outdoor' }, percent: 10 });
  browse(shop);
  shop.catalog.move('kettle', 'camping');
  assert.deepEqual(shop.rows('kitchen'), [['mug', 1200]]);
  assert.deepEqual(shop.rows('outdoor'), [['kettle', 3240], ['hammock', 5400], ['tent', 10800]]);
});

test('a new product appears on the pages above it', () => {
  const shop = openShop();
  browse(shop);
  shop.catalog.addProduct({ sku: 'peg', name: 'Peg', categoryId: 'tents', listPrice: 100 });
  assert.deepEqual(shop.rows('outdoor')[0], ['peg', 120]);
});

test('a promotion pointed at another product leaves the first', () => {
  const shop = openShop();
  const id = shop.promotions.add({ target: { sku: 'mug' }, percent: 50 });
  browse(shop);
  shop.promotions.edit(id, { target: { sku: 'kettle' } });
  assert.deepEqual(['mug', 'kettle', 'festival'].map(shop.net), [1000, 1500, 12000]);
});

test('a promotion narrowed from a department to a product leaves the rest', () => {
  const shop = openShop();
  const id = shop.promotions.add({ target: { categoryId: 'outdoor' }, percent: 50 });
  browse(shop);
  shop.promotions.edit(id, { target: { sku: 'hammock' } });
  assert.deepEqual(shop.rows('outdoor'), [['hammock', 3000], ['tent', 12000]]);
});

test('a scheduled promotion starts and ends on the millisecond', () => {
  const shop = openShop();
  shop.promotions.add({ target: { sku: 'mug' }, percent: 50, startsAt: at(10), endsAt: at(20) });
  const seen = [at(0), at(10) - 1, at(10), at(20) - 1, at(20)].map((time) => {
    shop.clock.time = time;
    return shop.net('mug');
  });
  assert.deepEqual(seen, [1000, 1000, 500, 500, 1000]);
});

test('a larger promotion takes over from a running one', () => {
  const shop = openShop();
  shop.promotions.add({ target: { sku: 'tent' }, percent: 10, endsAt: at(40) });
  shop.promotions.add({ target: { categoryId: 'outdoor' }, percent: 30, startsAt: at(5) });
  assert.equal(shop.net('tent'), 9000);
  shop.clock.time = at(5);
  assert.equal(shop.net('tent'), 7000);
});

for (const [order, view] of [
  ['products first', browse],
  ['pages first', (shop) => CATEGORIES.forEach((id) => shop.rows(id))],
]) {
  test(`a scheduled sale starts and ends on kits and pages, viewed ${order}`, () => {
    const shop = openShop();
    shop.promotions.add({ target: { categoryId: 'kitchen' }, percent: 50, startsAt: at(10), endsAt: at(20) });
    view(shop);
    shop.clock.time = at(10);
    view(shop);
    assert.deepEqual(shop.rows('kitchen'), [['mug', 600], ['kettle', 1800]]);
    assert.deepEqual(shop.rows('gifts'), [['festival', 13200]]);
    shop.clock.time = at(20);
    assert.deepEqual(shop.rows('gifts'), [['festival', 14400]]);
    assert.deepEqual(shop.rows('kitchen'), [['mug', 1200], ['kettle', 3600]]);
  });
}

test('a new tax rate shows within an hour, on a page built from older prices too', () => {
  const shop = openShop();
  shop.net('tent');
  shop.tax.rates.FR = 10;
  shop.clock.time = at(50);
  shop.rows('tents');
  shop.clock.time = at(61);
  assert.deepEqual(shop.rows('tents'), [['tent', 11000]]);
});

test('prices stay cached for the hour beside past, running and distant promotions', () => {
  const shop = openShop();
  shop.promotions.add({ target: { sku: 'mug' }, percent: 10, startsAt: at(-20), endsAt: at(-10) });
  shop.promotions.add({ target: { sku: 'tent' }, percent: 10, startsAt: at(-20) });
  shop.promotions.add({ target: { sku: 'hammock' }, percent: 10, startsAt: at(0) });
  shop.promotions.add({ target: { sku: 'kettle' }, percent: 10, startsAt: at(600) });
  assert.deepEqual(browse(shop), [...SKUS].sort());
  shop.clock.time = at(59);
  assert.deepEqual(browse(shop), []);
});

test('a list price change leaves other prices cached', () => {
  const shop = openShop();
  browse(shop);
  shop.catalog.setListPrice('mug', 1100);
  assertCallsOnlyFor(shop, ['mug', 'festival']);
});

test('a promotion on a subcategory leaves the rest of the department cached', () => {
  const shop = openShop();
  browse(shop);
  shop.promotions.add({ target: { categoryId: 'camping' }, percent: 10 });
  assertCallsOnlyFor(shop, ['tent', 'festival']);
});

test('a promotion on a kit leaves its parts cached', () => {
  const shop = openShop();
  shop.net('festival');
  browse(shop);
  shop.promotions.add({ target: { sku: 'festival' }, percent: 10 });
  assertCallsOnlyFor(shop, ['festival']);
  assert.equal(shop.net('festival'), 10800);
});

test('pointing a promotion elsewhere leaves other prices cached', () => {
  const shop = openShop();
  const id = shop.promotions.add({ target: { sku: 'hammock' }, percent: 10 });
  browse(shop);
  shop.promotions.edit(id, { target: { sku: 'kettle' } });
  assertCallsOnlyFor(shop, ['hammock', 'kettle']);
});

test('the start of a promotion leaves other prices cached', () => {
  const shop = openShop();
  shop.promotions.add({ target: { sku: 'kettle' }, percent: 10, startsAt: at(5) });
  browse(shop);
  shop.clock.time = at(5);
  assertCallsOnlyFor(shop, ['kettle']);
});

test('a full cache drops the least recently used price', () => {
  const shop = openShop({ cacheSize: 2 });
  ['mug', 'kettle', 'mug', 'tent', 'mug', 'kettle'].forEach((sku) => shop.net(sku));
  assert.deepEqual(shop.tax.calls, ['mug', 'kettle', 'tent', 'kettle']);
});

test('a kit follows a part that has been pushed out of the cache', () => {
  const shop = openShop({ cacheSize: 3 });
  ['tent', 'mug', 'festival', 'kettle', 'hammock'].forEach((sku) => shop.net(sku));
  shop.catalog.setListPrice('tent', 20000);
  assert.equal(shop.net('festival'), 22000);
});

test('a failed tax call does no lasting harm', () => {
  const shop = openShop();
  const { rateFor } = shop.tax;
  shop.tax.rateFor = () => {
    throw new Error('provider unavailable');
  };
  assert.throws(() => shop.rows('gifts'), /provider unavailable/);
  shop.tax.rateFor = rateFor;
  assert.deepEqual(shop.rows('gifts'), [['festival', 14400]]);
});
