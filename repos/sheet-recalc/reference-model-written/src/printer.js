'use strict';

const { columnLetters } = require('./address');
const { PRECEDENCE } = require('./parser');

function printCorner({ row, column }) {
  return `${column.fixed ? '$' : ''}${columnLetters(column.index)}${row.fixed ? '$' : ''}${row.index + 1}`;
}

function printLiteral(value) {
  return typeof value === 'string' ? `"${value.replaceAll('"', '""')}"` : String(value).toUpperCase();
}

function printOperand(node, level) {
  const looser = node.type === 'binary' && PRECEDENCE[node.operator] < level;
  return looser ? `(${print(node)})` : print(node);
}

function print(node) {
  switch (node.type) {
    case 'literal':
      return printLiteral(node.value);
    case 'broken':
      return '#REF!';
    case 'cell':
      return printCorner(node.at);
    case 'range':
      return `${printCorner(node.first)}:${printCorner(node.last)}`;
    case 'call':
      return `${node.name}(${node.args.map(print).join(',')})`;
    case 'negate':
      // A leading minus is tighter than every operator.
      return `-${printOperand(node.operand, Infinity)}`;
    default: {
      const level = PRECEDENCE[node.operator];
      // Equal operators work from left to right, so one on the right needs its brackets.
      return printOperand(node.left, level) + node.operator + printOperand(node.right, level + 1);
    }
  }
}

function printFormula(tree) {
  return `=${print(tree)}`;
}

module.exports = { printFormula };
