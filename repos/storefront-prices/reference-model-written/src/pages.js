import { tags } from './tags.js';

function cheapestFirst(a, b) {
  return a.gross - b.gross || (a.sku < b.sku ? -1 : 1);
}

export class Pages {
  constructor({ cache, catalog, pricing }) {
    this.cache = cache;
    this.catalog = catalog;
    this.pricing = pricing;
  }

  category(categoryId, country) {
    return this.cache.remember(`page:${country}:${categoryId}`, (depends) => {
      depends.on(tags.members(categoryId));
      const rows = this.catalog.productsIn(categoryId).map(({ sku, name }) => {
        const { gross, percentOff } = this.pricing.price(sku, country);
        return Object.freeze({ sku, name, gross, percentOff });
      });
      return Object.freeze(rows.sort(cheapestFirst));
    });
  }
}
