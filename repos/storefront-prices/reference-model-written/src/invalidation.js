import { tags } from './tags.js';

/** Drops cached values as the catalog and the promotions change. */
export function watchChanges({ events, cache, catalog }) {
  events.on('product', ({ before, after }) => {
    // This also drops the pages that listed the product, through its price.
    cache.invalidate(tags.product(after.sku));
    if (before?.categoryId === after.categoryId) return;
    for (const categoryId of catalog.lineage(after.categoryId)) {
      cache.invalidate(tags.members(categoryId));
    }
  });

  events.on('promotion', ({ before, after }) => {
    if (before) cache.invalidate(tags.offers(before.target));
    if (after) cache.invalidate(tags.offers(after.target));
  });
}
