import { lessPercent, plusPercent } from './money.js';
import { discountAt } from './schedule.js';
import { tags } from './tags.js';

export class Pricing {
  constructor({ cache, catalog, promotions, tax, clock }) {
    this.cache = cache;
    this.catalog = catalog;
    this.promotions = promotions;
    this.tax = tax;
    this.clock = clock;
  }

  price(sku, country) {
    // Only tax rates go stale with age. A kit uses just its parts' net prices, so their age does not matter to it.
    return this.cache.remember(`price:${country}:${sku}`, (depends) => this.#workOut(sku, country, depends), {
      inheritAge: false,
    });
  }

  #workOut(sku, country, depends) {
    const product = this.catalog.product(sku);
    depends.on(tags.product(sku));
    depends.on(tags.offers({ sku }));
    for (const categoryId of this.catalog.lineage(product.categoryId)) {
      depends.on(tags.offers({ categoryId }));
    }

    const { percent, until } = discountAt(this.promotions.covering(product), this.clock.now());
    depends.until(until);

    const net = lessPercent(this.#startingPrice(product, country), percent);
    const gross = plusPercent(net, this.tax.rateFor(sku, country));
    return Object.freeze({ sku, net, gross, percentOff: percent });
  }

  #startingPrice(product, country) {
    if (!product.parts) return product.listPrice;
    return product.parts.reduce((sum, part) => sum + part.quantity * this.price(part.sku, country).net, 0);
  }
}
