'use strict';

const { SheetError } = require('./errors');
const { makeCell } = require('./grid');
const { printFormula } = require('./printer');
const { afterSplice, onSheet, spliceIndex } = require('./references');

// A step has apply(grid) and revert(grid). Each returns the places whose contents it has changed.

/** The cell in another place and with another tree. Its input is kept if the tree is the same. */
function rewritten(cell, place, tree) {
  const same = tree === null || printFormula(tree) === printFormula(cell.tree);
  return makeCell(place, same ? cell.input : printFormula(tree), tree);
}

const note = (grid, { row, column }) => ({ row, column, input: grid.get({ row, column })?.input ?? '' });

function restore(grid, notes) {
  for (const { input, ...place } of notes) grid.put(makeCell(place, input));
}

/** Puts cells in their places. */
class Write {
  #cells;
  #overwritten;

  constructor(cells) {
    this.#cells = cells;
  }

  apply(grid) {
    this.#overwritten = this.#cells.map((cell) => note(grid, cell));
    for (const cell of this.#cells) grid.put(cell);
    return this.#cells;
  }

  revert(grid) {
    restore(grid, this.#overwritten);
    return this.#cells;
  }
}

/** Moves the cells, and returns notes of those that it has deleted or written out afresh. */
function spliceGrid(grid, splice) {
  const moved = [];
  const lost = [];
  for (const cell of grid.all()) {
    const index = spliceIndex(cell[splice.axis], splice);
    if (index === null) {
      lost.push(note(grid, cell));
      continue;
    }
    if (!onSheet(index, splice.axis)) throw new SheetError('a filled cell would be pushed off the sheet');
    const next = rewritten(cell, { ...cell, [splice.axis]: index }, cell.tree && afterSplice(cell.tree, splice));
    if (next.input !== cell.input) lost.push(note(grid, cell));
    moved.push(next);
  }
  grid.replaceAll(moved);
  return lost;
}

/** Inserts or deletes rows or columns. */
class Splice {
  #splice;
  #lost;

  constructor(splice) {
    this.#splice = splice;
  }

  apply(grid) {
    this.#lost = spliceGrid(grid, this.#splice);
    return grid.all();
  }

  revert(grid) {
    // The cells only move back. Every input that the splice changed is in the notes.
    const { axis, at, count } = this.#splice;
    const opposite = { axis, at, count: -count };
    grid.replaceAll(grid.all().map((cell) => ({ ...cell, [axis]: spliceIndex(cell[axis], opposite) })));
    restore(grid, this.#lost);
    return grid.all();
  }
}

module.exports = { Splice, Write, rewritten };
