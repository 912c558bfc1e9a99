import assert from 'node:assert/strict';
import test from 'node:test';

import { openShop } from './shop.js';

test('the largest promotion applies, then tax', () => {
  const shop = openShop();
  shop.promotions.add({ target: { sku: 'tent' }, percent: 10 });
  shop.promotions.add({ target: { categoryId: 'outdoor' }, percent: 25 });
  assert.deepEqual(shop.price('tent', 'FR'), { sku: 'tent', net: 7500, gross: 9000, percentOff: 25 });
});

test('a price is worked out once', () => {
  const shop = openShop();
  shop.net('mug');
  assert.deepEqual(shop.rows('kitchen'), [['mug', 1200], ['kettle', 3600]]);
  assert.deepEqual(shop.tax.calls, ['mug', 'kettle']);
});

test('a department sale reaches a kit with a tent in it', () => {
  const shop = openShop();
  assert.equal(shop.net('tent'), 10000);
  assert.equal(shop.net('festival'), 12000);
  shop.promotions.add({ target: { categoryId: 'outdoor' }, percent: 20 });
  assert.equal(shop.net('festival'), 10000);
});

test('a basket adds up its items', () => {
  const items = [{ sku: 'mug', quantity: 2 }, { sku: 'kettle', quantity: 1 }];
  assert.deepEqual(openShop().basket(items, 'FR'), { net: 5000, gross: 6000, tax: 1000 });
});

test('a promotion stops when it ends', () => {
  const shop = openShop();
  shop.promotions.add({ target: { sku: 'mug' }, percent: 50, endsAt: shop.clock.time + 1000 });
  assert.equal(shop.net('mug'), 500);
  shop.clock.time += 1000;
  assert.equal(shop.net('mug'), 1000);
});
