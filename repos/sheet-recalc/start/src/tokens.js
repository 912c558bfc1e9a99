'use strict';

const { SheetError } = require('./errors');

const RULES = [
  ['space', /\s+/y],
  ['number', /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy],
  ['text', /"(?:[^"]|"")*"/y],
  ['broken', /#REF!/iy],
  ['cell', /\$?[A-Z]{1,3}\$?[1-9]\d{0,5}(?![\w(])/iy],
  ['name', /[A-Z_]\w*/iy],
  ['symbol', /<=|>=|<>|[-+*/^&=<>(),:]/y],
];

function tokenAt(source, position) {
  for (const [kind, pattern] of RULES) {
    pattern.lastIndex = position;
    const match = pattern.exec(source);
    if (match) return { kind, text: match[0] };
  }
  throw new SheetError(`unexpected ${source[position]} in the formula`);
}

function tokenize(source) {
  const tokens = [];
  for (let position = 0; position < source.length; ) {
    const token = tokenAt(source, position);
    if (token.kind !== 'space') tokens.push(token);
    position += token.text.length;
  }
  return [...tokens, { kind: 'end', text: 'end' }];
}

module.exports = { tokenize };
