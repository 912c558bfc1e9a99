import { tags } from './tags.js';

/** Drops cached values as the catalog and the promotions change. */
export function watchChanges({ events, cache, catalog }) {
  events.on('product', ({ before, after }) => {
    cache.invalidate(tags.product(after.sku));
    if (before?.categoryId === after.categoryId) return;
    for (const categoryId of catalog.lineage(after.categoryId)) {
      cache.invalidate(tags.members(categoryId));
    }
  });

  events.on('promotion', ({ before, after }) => {
    const { target } = after ?? before;
    cache.invalidate(tags.offers(target));
  });
}
