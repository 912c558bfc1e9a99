import { EventEmitter } from 'node:events';

import { basketTotal } from './basket.js';
import { Cache } from './cache.js';
import { Catalog } from './catalog.js';
import { watchChanges } from './invalidation.js';
import { Pages } from './pages.js';
import { Pricing } from './pricing.js';
import { Promotions } from './promotions.js';

const HOUR = 60 * 60 * 1000;

export function createStorefront({ clock, tax, cacheSize = 10_000 }) {
  const events = new EventEmitter();
  const cache = new Cache({ clock, capacity: cacheSize, maxAge: HOUR });
  const catalog = new Catalog(events);
  const promotions = new Promotions(catalog, events);
  const pricing = new Pricing({ cache, catalog, promotions, tax, clock });
  const pages = new Pages({ cache, catalog, pricing });
  watchChanges({ events, cache, catalog });

  return {
    catalog,
    promotions,
    price: (sku, country) => pricing.price(sku, country),
    categoryPage: (categoryId, country) => pages.category(categoryId, country),
    basket: (items, country) => basketTotal(pricing, items, country),
  };
}
