'use strict';

const { areaBetween } = require('./address');

function children(node) {
  if (node.type === 'binary') return [node.left, node.right];
  if (node.type === 'negate') return [node.operand];
  return node.type === 'call' ? node.args : [];
}

function* nodesOf(node) {
  yield node;
  for (const child of children(node)) yield* nodesOf(child);
}

const isReference = (node) => node.type === 'cell' || node.type === 'range';
const placeOf = ({ row, column }) => ({ row: row.index, column: column.index });

function areaOf(reference) {
  const { first = reference.at, last = reference.at } = reference;
  return areaBetween(placeOf(first), placeOf(last));
}

/** Every area that the formula names, whether or not it will be read. */
function areasOf(tree) {
  return [...nodesOf(tree)].filter(isReference).map(areaOf);
}

function countBroken(tree) {
  return [...nodesOf(tree)].filter((node) => node.type === 'broken').length;
}

/** A copy of the tree with `change(node)` in place of each reference. */
function mapReferences(node, change) {
  const visit = (child) => mapReferences(child, change);
  switch (node.type) {
    case 'binary':
      return { ...node, left: visit(node.left), right: visit(node.right) };
    case 'negate':
      return { ...node, operand: visit(node.operand) };
    case 'call':
      return { ...node, args: node.args.map(visit) };
    default:
      return isReference(node) ? change(node) : node;
  }
}

module.exports = { areaOf, areasOf, countBroken, mapReferences, placeOf };
