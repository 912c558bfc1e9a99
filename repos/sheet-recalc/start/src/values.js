'use strict';

const { CellError, ERRORS } = require('./errors');

const NUMERIC = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const TYPE_ORDER = ['number', 'string', 'boolean'];

/** The value of typed text that is not a formula. A leading apostrophe keeps it as text. */
function constantValue(input) {
  if (input.startsWith("'")) return input.slice(1);
  const text = input.trim();
  if (NUMERIC.test(text)) return Number(text);
  if (text.endsWith('%') && NUMERIC.test(text.slice(0, -1))) return Number(text.slice(0, -1)) / 100;
  return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : input;
}

function checked(value) {
  if (value instanceof CellError) throw value;
  return value;
}

function toNumber(value) {
  if (typeof value !== 'string') return Number(value);
  if (!NUMERIC.test(value.trim())) throw ERRORS.value;
  return Number(value);
}

function toText(value) {
  return typeof value === 'boolean' ? String(value).toUpperCase() : String(value ?? '');
}

function toBoolean(value) {
  if (typeof value === 'string') throw ERRORS.value;
  return Boolean(value);
}

function blankLike(value) {
  return { string: '', boolean: false }[typeof value] ?? 0;
}

/** Numbers come before texts, and texts before truth values. Letter case does not count. */
function compare(first, second) {
  const [a, b] = [first ?? blankLike(second), second ?? blankLike(first)].map((value) =>
    typeof value === 'string' ? value.toLowerCase() : value,
  );
  if (typeof a !== typeof b) return TYPE_ORDER.indexOf(typeof a) - TYPE_ORDER.indexOf(typeof b);
  return a === b ? 0 : a < b ? -1 : 1;
}

module.exports = { checked, compare, constantValue, toBoolean, toNumber, toText };
