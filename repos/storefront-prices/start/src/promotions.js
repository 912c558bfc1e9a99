import { Invalid, NotFound } from './errors.js';

/** Emits `promotion` with `{ before, after }`; `before` is null on adding and `after` is null on removing. */
export class Promotions {
  #byId = new Map();
  #lastId = 0;
  #catalog;
  #events;

  constructor(catalog, events) {
    this.#catalog = catalog;
    this.#events = events;
  }

  /** `target` is `{ sku }` or `{ categoryId }`. Returns the promotion's id. */
  add({ target, percent, startsAt = null, endsAt = null }) {
    const id = ++this.#lastId;
    this.#save({ id, target, percent, startsAt, endsAt });
    return id;
  }

  edit(id, changes) {
    this.#save({ ...this.#get(id), ...changes, id });
  }

  remove(id) {
    const before = this.#get(id);
    this.#byId.delete(id);
    this.#events.emit('promotion', { before, after: null });
  }

  /** Every promotion whose target takes in the product, running or not. */
  covering(product) {
    const categories = this.#catalog.lineage(product.categoryId);
    return [...this.#byId.values()].filter(({ target }) =>
      target.sku ? target.sku === product.sku : categories.includes(target.categoryId),
    );
  }

  #get(id) {
    const promotion = this.#byId.get(id);
    if (!promotion) throw new NotFound('promotion', id);
    return promotion;
  }

  #save(promotion) {
    const { id, target, percent, startsAt, endsAt } = promotion;
    if (target.sku) this.#catalog.product(target.sku);
    else this.#catalog.assertCategory(target.categoryId);
    if (!Number.isInteger(percent) || percent < 1 || percent > 90) {
      throw new Invalid('percent must be a whole number from 1 to 90');
    }
    if (startsAt !== null && endsAt !== null && endsAt <= startsAt) {
      throw new Invalid('a promotion must end after it starts');
    }
    const before = this.#byId.get(id) ?? null;
    const after = Object.freeze({ ...promotion, target: { ...target } });
    this.#byId.set(id, after);
    this.#events.emit('promotion', { before, after });
  }
}
