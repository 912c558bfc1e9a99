'use strict';

const { parseAddress } = require('./address');
const { rangeNode } = require('./parser');
const { mapReferences } = require('./tree');

// A splice is { axis: 'row' | 'column', at, count }. It inserts `count` lines at index `at`, or deletes if that is negative.

const BROKEN = Object.freeze({ type: 'broken' });

/** The last place that has an address. */
const EDGE = Object.freeze(parseAddress('ZZZ999999'));

const onSheet = (index, axis) => index >= 0 && index <= EDGE[axis];

/** Where a line is after the splice, or null if it is deleted. */
function spliceIndex(index, { at, count }) {
  if (index < at) return index;
  return index < at - count ? null : index + count;
}

function withIndex(corner, axis, index) {
  return { ...corner, [axis]: { ...corner[axis], index } };
}

function spliceRange(node, splice) {
  const { axis, at } = splice;
  const first = spliceIndex(node.first[axis].index, splice) ?? at;
  const last = Math.min(spliceIndex(node.last[axis].index, splice) ?? at - 1, EDGE[axis]);
  if (first > last) return BROKEN;
  return {
    ...node,
    first: withIndex(node.first, axis, first),
    last: withIndex(node.last, axis, last),
  };
}

function afterSplice(tree, splice) {
  return mapReferences(tree, (node) => {
    if (node.type === 'range') return spliceRange(node, splice);
    const index = spliceIndex(node.at[splice.axis].index, splice);
    if (index === null || !onSheet(index, splice.axis)) return BROKEN;
    return { ...node, at: withIndex(node.at, splice.axis, index) };
  });
}

/** The formula for a copy that is `offset.row` rows down and `offset.column` columns to the right. */
function afterCopy(tree, offset) {
  const slide = (corner, axis) => (corner[axis].fixed ? corner : withIndex(corner, axis, corner[axis].index + offset[axis]));
  return mapReferences(tree, (node) => {
    const corners = (node.type === 'range' ? [node.first, node.last] : [node.at]).map((corner) =>
      slide(slide(corner, 'row'), 'column'),
    );
    if (corners.some(({ row, column }) => !onSheet(row.index, 'row') || !onSheet(column.index, 'column'))) return BROKEN;
    return node.type === 'range' ? rangeNode(...corners) : { ...node, at: corners[0] };
  });
}

module.exports = { afterCopy, afterSplice, onSheet, spliceIndex };
