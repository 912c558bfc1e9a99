'use strict';

const { columnIndex } = require('./address');
const { SheetError } = require('./errors');
const { tokenize } = require('./tokens');

const PRECEDENCE = { '=': 1, '<>': 1, '<': 1, '<=': 1, '>': 1, '>=': 1, '&': 2, '+': 3, '-': 3, '*': 4, '/': 4, '^': 5 };

/** A corner is `{ row, column }`, each of them `{ index, fixed }`. */
function corner(text) {
  const [, columnMark, letters, rowMark, digits] = /^(\$?)([A-Z]+)(\$?)(\d+)$/i.exec(text);
  return {
    row: { index: Number(digits) - 1, fixed: rowMark === '$' },
    column: { index: columnIndex(letters), fixed: columnMark === '$' },
  };
}

/** A range always runs from its top left to its bottom right. */
function rangeNode(a, b) {
  const ordered = (axis) => (a[axis].index <= b[axis].index ? [a[axis], b[axis]] : [b[axis], a[axis]]);
  const [top, bottom] = ordered('row');
  const [left, right] = ordered('column');
  return { type: 'range', first: { row: top, column: left }, last: { row: bottom, column: right } };
}

class Parser {
  #tokens;

  constructor(source) {
    this.#tokens = tokenize(source);
  }

  formula() {
    const tree = this.#expression(1);
    this.#expect('end');
    return tree;
  }

  #expression(loosest) {
    let left = this.#operand();
    while (this.#tokens[0].kind === 'symbol' && PRECEDENCE[this.#tokens[0].text] >= loosest) {
      const operator = this.#tokens.shift().text;
      left = { type: 'binary', operator, left, right: this.#expression(PRECEDENCE[operator] + 1) };
    }
    return left;
  }

  #operand() {
    if (this.#take('-')) return { type: 'negate', operand: this.#operand() };
    if (this.#take('+')) return this.#operand();
    if (this.#take('(')) {
      const inner = this.#expression(1);
      this.#expect('symbol', ')');
      return inner;
    }

    const { kind, text } = this.#tokens.shift();
    switch (kind) {
      case 'number':
        if (!Number.isFinite(Number(text))) throw new SheetError(`${text} is too large`);
        return { type: 'literal', value: Number(text) };
      case 'text':
        return { type: 'literal', value: text.slice(1, -1).replaceAll('""', '"') };
      case 'broken':
        return { type: 'broken' };
      case 'cell':
        if (!this.#take(':')) return { type: 'cell', at: corner(text) };
        return rangeNode(corner(text), corner(this.#expect('cell').text));
      case 'name':
        return this.#named(text.toUpperCase());
      default:
        throw new SheetError(`unexpected ${text} in the formula`);
    }
  }

  #named(name) {
    if (name === 'TRUE' || name === 'FALSE') return { type: 'literal', value: name === 'TRUE' };
    this.#expect('symbol', '(');
    const args = [];
    if (!this.#take(')')) {
      do args.push(this.#expression(1));
      while (this.#take(','));
      this.#expect('symbol', ')');
    }
    return { type: 'call', name, args };
  }

  #take(symbol) {
    const [{ kind, text }] = this.#tokens;
    return kind === 'symbol' && text === symbol ? this.#tokens.shift() : null;
  }

  #expect(kind, text) {
    const token = this.#tokens.shift();
    if (token.kind !== kind || (text !== undefined && token.text !== text)) {
      throw new SheetError(`expected ${text ?? kind} in the formula, not ${token.text}`);
    }
    return token;
  }
}

/** The tree of a formula, which is given with its equals sign. */
function parseFormula(input) {
  return new Parser(input.slice(1)).formula();
}

module.exports = { PRECEDENCE, parseFormula, rangeNode };
