import { Invalid } from './errors.js';

/** The running total shown beside the basket. `items` is a list of `{ sku, quantity }`. */
export function basketTotal(pricing, items, country) {
  const total = { net: 0, gross: 0 };
  for (const { sku, quantity } of items) {
    if (!Number.isInteger(quantity) || quantity < 1) {
      throw new Invalid(`bad quantity of ${sku}`);
    }
    const { net, gross } = pricing.price(sku, country);
    total.net += net * quantity;
    total.gross += gross * quantity;
  }
  return { ...total, tax: total.gross - total.net };
}
