'use strict';

/** A request that the sheet refuses. Nothing has changed. */
class SheetError extends Error {
  constructor(message) {
    super(message);
    this.name = 'SheetError';
  }
}

/** A result such as #DIV/0!. It is thrown within a formula, and kept as the cell's value. */
class CellError {
  constructor(code) {
    this.code = code;
    Object.freeze(this);
  }
}

const ERRORS = {
  cycle: new CellError('#CYCLE!'),
  division: new CellError('#DIV/0!'),
  missing: new CellError('#N/A'),
  name: new CellError('#NAME?'),
  number: new CellError('#NUM!'),
  reference: new CellError('#REF!'),
  value: new CellError('#VALUE!'),
};

module.exports = { SheetError, CellError, ERRORS };
