'use strict';

const { contains } = require('./address');
const { parseFormula } = require('./parser');
const { areasOf } = require('./tree');
const { constantValue } = require('./values');
const { Watchers } = require('./watchers');

const keyOf = ({ row, column }) => `${row},${column}`;
const readingOrder = (a, b) => a.row - b.row || a.column - b.column;

/** A cell that is not yet in a grid. A formula has no value until it is worked out. */
function makeCell({ row, column }, input, tree = input.startsWith('=') ? parseFormula(input) : null) {
  return { row, column, input, tree, areas: tree ? areasOf(tree) : [], value: tree ? null : constantValue(input) };
}

/** The filled cells. */
class Grid {
  #cells = new Map();
  #watchers = new Watchers();

  get(place) {
    return this.#cells.get(keyOf(place));
  }

  /** Puts the cell in its place. One with no input empties the place. */
  put(cell) {
    const old = this.get(cell);
    if (old) this.#watchers.remove(old);
    if (cell.input === '') {
      this.#cells.delete(keyOf(cell));
    } else {
      this.#cells.set(keyOf(cell), cell);
      this.#watchers.add(cell);
    }
  }

  replaceAll(cells) {
    this.#cells = new Map();
    this.#watchers = new Watchers();
    for (const cell of cells) this.put(cell);
  }

  all() {
    return [...this.#cells.values()].sort(readingOrder);
  }

  within(area) {
    if (area.top === area.bottom && area.left === area.right) {
      const cell = this.get({ row: area.top, column: area.left });
      return cell ? [cell] : [];
    }
    return [...this.#cells.values()].filter((cell) => contains(area, cell)).sort(readingOrder);
  }

  watching(place) {
    return this.#watchers.of(place);
  }
}

module.exports = { Grid, makeCell };
