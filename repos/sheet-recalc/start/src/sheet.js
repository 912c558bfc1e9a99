'use strict';

const { columnIndex, formatAddress, parseAddress, parseArea, placesIn } = require('./address');
const { CellError, SheetError } = require('./errors');
const { functionTable } = require('./functions');
const { Grid, makeCell } = require('./grid');
const { recalculate } = require('./recalculate');
const { afterCopy } = require('./references');
const { Splice, Write, rewritten } = require('./steps');

const FORMAT = 1;

function positive(number) {
  if (!Number.isInteger(number) || number < 1) throw new SheetError(`${number} is not a whole number from 1 up`);
  return number;
}

class Sheet {
  #grid = new Grid();
  #done = [];
  #undone = [];
  #functions;

  constructor({ functions = {} } = {}) {
    this.#functions = functionTable(functions);
  }

  static load(text, options) {
    const { format, cells } = JSON.parse(text);
    if (format !== FORMAT) throw new SheetError(`cannot read format ${format}`);
    const sheet = new Sheet(options);
    sheet.#grid.replaceAll(Object.entries(cells).map(([address, input]) => makeCell(parseAddress(address), input)));
    sheet.#refresh(sheet.#grid.all());
    return sheet;
  }

  save() {
    const cells = Object.fromEntries(this.#grid.all().map((cell) => [formatAddress(cell), cell.input]));
    return JSON.stringify({ format: FORMAT, cells });
  }

  value(address) {
    const value = this.#grid.get(parseAddress(address))?.value ?? null;
    return value instanceof CellError ? value.code : value;
  }

  input(address) {
    return this.#grid.get(parseAddress(address))?.input ?? '';
  }

  set(address, text) {
    this.#perform(new Write([makeCell(parseAddress(address), String(text))]));
  }

  copy(from, to) {
    const origin = parseAddress(from);
    const source = this.#grid.get(origin) ?? makeCell(origin, '');
    const cells = [...placesIn(parseArea(to))].map((place) => {
      const offset = { row: place.row - origin.row, column: place.column - origin.column };
      return rewritten(source, place, source.tree && afterCopy(source.tree, offset));
    });
    this.#perform(new Write(cells));
  }

  insertRows(row, count = 1) {
    this.#perform(new Splice({ axis: 'row', at: positive(row) - 1, count: positive(count) }));
  }

  deleteRows(row, count = 1) {
    this.#perform(new Splice({ axis: 'row', at: positive(row) - 1, count: -positive(count) }));
  }

  insertColumns(letters, count = 1) {
    this.#perform(new Splice({ axis: 'column', at: columnIndex(letters), count: positive(count) }));
  }

  deleteColumns(letters, count = 1) {
    this.#perform(new Splice({ axis: 'column', at: columnIndex(letters), count: -positive(count) }));
  }

  undo() {
    const step = this.#done.pop();
    if (!step) return false;
    this.#refresh(step.revert(this.#grid));
    this.#undone.push(step);
    return true;
  }

  redo() {
    const step = this.#undone.pop();
    if (!step) return false;
    this.#refresh(step.apply(this.#grid));
    this.#done.push(step);
    return true;
  }

  #perform(step) {
    this.#refresh(step.apply(this.#grid));
    this.#done.push(step);
    this.#undone = [];
  }

  #refresh(places) {
    recalculate(this.#grid, places, this.#functions);
  }
}

module.exports = { Sheet };
