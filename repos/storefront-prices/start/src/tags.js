/** Names for the things that a cached value can depend on. */
export const tags = {
  /** The product's own record. */
  product: (sku) => `product:${sku}`,
  /** Which products are in the category. */
  members: (categoryId) => `members:${categoryId}`,
  /** The promotions with this target. */
  offers: (target) => (target.sku ? `offers:sku:${target.sku}` : `offers:category:${target.categoryId}`),
};
