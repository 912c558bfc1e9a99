'use strict';

const MAX_ROWS = 200;

function compareValues(a, b, { direction, nulls = 'last' }) {
  if (a === b) return 0;
  if (a === null) return nulls === 'last' ? 1 : -1;
  if (b === null) return nulls === 'last' ? -1 : 1;
  return (a < b ? -1 : 1) * (direction === 'asc' ? 1 : -1);
}

function compareKeys(a, b, orderBy) {
  for (const [index, column] of orderBy.entries()) {
    const result = compareValues(a[index], b[index], column);
    if (result !== 0) return result;
  }
  return 0;
}

/** The row's values in the columns of `orderBy`. */
function keyOf(row, orderBy) {
  return orderBy.map(({ field }) => row[field]);
}

/** Rows in memory, behind the same interface and limits as the production database. */
class Table {
  #rows = new Map();
  #lastId = 0;

  insert(values) {
    const row = Object.freeze({ ...values, id: ++this.#lastId });
    this.#rows.set(row.id, row);
    return row;
  }

  find(id) {
    return this.#rows.get(id) ?? null;
  }

  update(id, values) {
    this.#rows.set(id, Object.freeze({ ...this.#rows.get(id), ...values, id }));
  }

  delete(id) {
    this.#rows.delete(id);
  }

  /**
   * Up to `limit` rows that equal `where` in each of its fields and sort strictly after the key `after`.
   * `orderBy` is a list of `{ field, direction: 'asc' | 'desc', nulls: 'first' | 'last' }`.
   */
  select({ where = {}, orderBy, after = null, limit }) {
    if (!Number.isInteger(limit) || limit < 1 || limit > MAX_ROWS) {
      throw new RangeError(`a query returns 1 to ${MAX_ROWS} rows`);
    }
    const conditions = Object.entries(where);
    return [...this.#rows.values()]
      .filter((row) => conditions.every(([field, value]) => row[field] === value))
      .map((row) => ({ row, key: keyOf(row, orderBy) }))
      .filter(({ key }) => after === null || compareKeys(key, after, orderBy) > 0)
      .sort((a, b) => compareKeys(a.key, b.key, orderBy))
      .slice(0, limit)
      .map(({ row }) => row);
  }
}

module.exports = { Table, keyOf, MAX_ROWS };
