'use strict';

const { CellError, ERRORS } = require('./errors');
const { checked, compare, toBoolean, toNumber, toText } = require('./values');

// Each function gets its arguments unevaluated: `value()` gives one value, `values()` those of the
// filled cells of a reference, and `rows()` those rows of it that have a filled cell.

/** Texts and truth values in cells are passed over. */
function numbers(args) {
  return args.flatMap((arg) =>
    arg.isReference ? arg.values().map(checked).filter((value) => typeof value === 'number') : [toNumber(arg.value())],
  );
}

const total = (list) => list.reduce((sum, number) => sum + number, 0);

function extreme(args, choose) {
  const list = numbers(args);
  return list.length === 0 ? 0 : list.reduce((a, b) => choose(a, b));
}

function average(...args) {
  const list = numbers(args);
  if (list.length === 0) throw ERRORS.division;
  return total(list) / list.length;
}

/** Halves go away from zero. */
function round(number, digits) {
  const scale = 10 ** (digits ? Math.trunc(toNumber(digits.value())) : 0);
  const value = toNumber(number.value());
  return (Math.sign(value) * Math.round(Number((Math.abs(value) * scale).toPrecision(15)))) / scale;
}

function ifError(attempt, fallback) {
  try {
    return attempt.value();
  } catch (error) {
    if (error instanceof CellError) return fallback.value();
    throw error;
  }
}

function lookUp(key, table, column) {
  const [wanted, position] = [key.value(), toNumber(column.value())];
  if (!table.isReference) throw ERRORS.value;
  const row = table.rows().find(([head]) => head !== null && !(head instanceof CellError) && compare(head, wanted) === 0);
  if (!row) throw ERRORS.missing;
  if (row[position - 1] === undefined) throw ERRORS.reference;
  return checked(row[position - 1]);
}

/** By name: the fewest arguments, the most, and the function. */
const BUILT_IN = {
  ABS: [1, 1, (number) => Math.abs(toNumber(number.value()))],
  AND: [1, Infinity, (...args) => args.map((arg) => toBoolean(arg.value())).every(Boolean)],
  AVERAGE: [1, Infinity, average],
  COUNT: [1, Infinity, (...args) => args.flatMap((arg) => arg.values()).filter((value) => typeof value === 'number').length],
  IF: [2, 3, (test, yes, no) => (toBoolean(test.value()) ? yes.value() : no ? no.value() : false)],
  IFERROR: [2, 2, ifError],
  LEN: [1, 1, (text) => [...toText(text.value())].length],
  MAX: [1, Infinity, (...args) => extreme(args, Math.max)],
  MIN: [1, Infinity, (...args) => extreme(args, Math.min)],
  NOT: [1, 1, (test) => !toBoolean(test.value())],
  OR: [1, Infinity, (...args) => args.map((arg) => toBoolean(arg.value())).some(Boolean)],
  ROUND: [1, 2, round],
  SUM: [1, Infinity, (...args) => total(numbers(args))],
  VLOOKUP: [3, 3, lookUp],
};

/** The application's own functions take plain values. If one throws, its cell shows #N/A. */
function functionTable(extra) {
  const table = new Map(Object.entries(BUILT_IN));
  for (const [name, implementation] of Object.entries(extra)) {
    const call = (...args) => {
      const values = args.map((arg) => arg.value());
      try {
        return implementation(...values);
      } catch {
        throw ERRORS.missing;
      }
    };
    table.set(name, [0, Infinity, call]);
  }
  return table;
}

module.exports = { functionTable };
