'use strict';

const { CellError, ERRORS } = require('./errors');
const { areaOf, placeOf } = require('./tree');
const { checked, compare, toNumber, toText } = require('./values');

function divide(a, b) {
  if (b === 0) throw ERRORS.division;
  return a / b;
}

const ARITHMETIC = { '+': (a, b) => a + b, '-': (a, b) => a - b, '*': (a, b) => a * b, '/': divide, '^': Math.pow };

function operate(operator, left, right) {
  if (operator === '&') return toText(left) + toText(right);
  if (operator in ARITHMETIC) return ARITHMETIC[operator](toNumber(left), toNumber(right));
  const order = compare(left, right);
  return operator.includes(order === 0 ? '=' : order < 0 ? '<' : '>');
}

function rowsOf(grid, area) {
  const rows = new Map();
  for (const { row, column, value } of grid.within(area)) {
    if (!rows.has(row)) rows.set(row, new Array(area.right - area.left + 1).fill(null));
    rows.get(row)[column - area.left] = value;
  }
  return [...rows.values()];
}

function argument(node, context) {
  const value = () => valueOf(node, context);
  if (node.type !== 'cell' && node.type !== 'range') return { isReference: false, value, values: () => [value()] };
  return {
    isReference: true,
    value,
    values: () => context.grid.within(areaOf(node)).map((cell) => cell.value),
    rows: () => rowsOf(context.grid, areaOf(node)),
  };
}

function call({ name, args }, context) {
  if (!context.functions.has(name)) throw ERRORS.name;
  const [fewest, most, implementation] = context.functions.get(name);
  if (args.length < fewest || args.length > most) throw ERRORS.missing;
  return implementation(...args.map((arg) => argument(arg, context)));
}

function finite(value) {
  if (typeof value === 'number' && !Number.isFinite(value)) throw ERRORS.number;
  return value === 0 ? 0 : value; // never -0
}

function valueOf(node, context) {
  switch (node.type) {
    case 'literal':
      return node.value;
    case 'cell':
      return checked(context.grid.get(placeOf(node.at))?.value ?? null);
    case 'negate':
      return finite(-toNumber(valueOf(node.operand, context)));
    case 'binary':
      return finite(operate(node.operator, valueOf(node.left, context), valueOf(node.right, context)));
    case 'call':
      return finite(call(node, context));
    default:
      throw node.type === 'broken' ? ERRORS.reference : ERRORS.value;
  }
}

/** The formula's value, from the values that the grid has now. */
function evaluate(tree, grid, functions) {
  try {
    return valueOf(tree, { grid, functions }) ?? 0;
  } catch (error) {
    if (error instanceof CellError) return error;
    throw error;
  }
}

module.exports = { evaluate };
