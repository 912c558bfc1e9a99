import { Invalid, NotFound } from './errors.js';
import { assertCents } from './money.js';

/** Categories and products. Emits `product` with `{ before, after }`; `before` is null for a new product. */
export class Catalog {
  #parents = new Map();
  #products = new Map();
  #events;

  constructor(events) {
    this.#events = events;
  }

  addCategory(id, parentId = null) {
    if (this.#parents.has(id)) throw new Invalid(`category ${id} already exists`);
    if (parentId !== null) this.assertCategory(parentId);
    this.#parents.set(id, parentId);
  }

  assertCategory(id) {
    if (!this.#parents.has(id)) throw new NotFound('category', id);
  }

  /** The category, its parent, and so on up to the root. */
  lineage(categoryId) {
    this.assertCategory(categoryId);
    const ids = [];
    for (let id = categoryId; id !== null; id = this.#parents.get(id)) {
      ids.push(id);
    }
    return ids;
  }

  addProduct({ sku, name, categoryId, listPrice }) {
    assertCents(listPrice);
    this.#add({ sku, name, categoryId, listPrice, parts: null });
  }

  addKit({ sku, name, categoryId, parts }) {
    if (parts.length === 0) throw new Invalid('a kit needs parts');
    for (const part of parts) {
      this.product(part.sku);
      if (!Number.isInteger(part.quantity) || part.quantity < 1) {
        throw new Invalid(`bad quantity of ${part.sku}`);
      }
    }
    this.#add({ sku, name, categoryId, listPrice: null, parts: structuredClone(parts) });
  }

  setListPrice(sku, listPrice) {
    assertCents(listPrice);
    const product = this.product(sku);
    if (product.parts) throw new Invalid('a kit has no list price');
    this.#save({ ...product, listPrice });
  }

  rename(sku, name) {
    this.#save({ ...this.product(sku), name });
  }

  move(sku, categoryId) {
    this.#save({ ...this.product(sku), categoryId });
  }

  product(sku) {
    const product = this.#products.get(sku);
    if (!product) throw new NotFound('product', sku);
    return product;
  }

  productsIn(categoryId) {
    this.assertCategory(categoryId);
    return [...this.#products.values()].filter((product) => this.lineage(product.categoryId).includes(categoryId));
  }

  #add(product) {
    if (this.#products.has(product.sku)) throw new Invalid(`product ${product.sku} already exists`);
    this.#save(product);
  }

  #save(product) {
    this.assertCategory(product.categoryId);
    const before = this.#products.get(product.sku) ?? null;
    this.#products.set(product.sku, Object.freeze(product));
    this.#events.emit('product', { before, after: product });
  }
}
