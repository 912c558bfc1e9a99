import { createStorefront } from '../src/storefront.js';

export const MINUTE = 60_000;
export const OPENING = Date.UTC(2025, 4, 1, 9);

export function openShop(options = {}) {
  const clock = { time: OPENING, now: () => clock.time };
  const tax = {
    rates: { DE: 19, FR: 20 },
    calls: [],
    rateFor(sku, country) {
      tax.calls.push(sku);
      return tax.rates[country];
    },
  };
  const shop = createStorefront({ clock, tax, ...options });
  const { catalog } = shop;
  catalog.addCategory('outdoor');
  catalog.addCategory('camping', 'outdoor');
  catalog.addCategory('tents', 'camping');
  catalog.addCategory('kitchen');
  catalog.addCategory('gifts');
  catalog.addProduct({ sku: 'hammock', name: 'Hammock', categoryId: 'outdoor', listPrice: 5000 });
  catalog.addProduct({ sku: 'tent', name: 'Dome tent', categoryId: 'tents', listPrice: 10000 });
  catalog.addProduct({ sku: 'mug', name: 'Enamel mug', categoryId: 'kitchen', listPrice: 1000 });
  catalog.addProduct({ sku: 'kettle', name: 'Kettle', categoryId: 'kitchen', listPrice: 3000 });
  const parts = [{ sku: 'tent', quantity: 1 }, { sku: 'mug', quantity: 2 }];
  catalog.addKit({ sku: 'festival', name: 'Festival kit', categoryId: 'gifts', parts });

  return {
    ...shop,
    clock,
    tax,
    net: (sku) => shop.price(sku, 'FR').net,
    rows: (categoryId) => shop.categoryPage(categoryId, 'FR').map((row) => [row.sku, row.gross]),
  };
}
