'use strict';

const { ERRORS } = require('./errors');
const { evaluate } = require('./evaluate');

/** The formulas in these places, and all that refer to the places, directly or not. */
function affectedBy(grid, places) {
  const affected = new Set();
  for (const place of places) {
    if (grid.get(place)?.tree) affected.add(grid.get(place));
    for (const cell of grid.watching(place)) affected.add(cell);
  }
  for (const cell of affected) {
    for (const watcher of grid.watching(cell)) affected.add(watcher);
  }
  return affected;
}

/** Works out each affected formula after those that it refers to. Any whose turn never comes is caught in a cycle. */
function recalculate(grid, places, functions) {
  const affected = affectedBy(grid, places);
  const waitingFor = new Map();
  const followers = new Map([...affected].map((cell) => [cell, []]));

  for (const cell of affected) {
    const sources = new Set(cell.areas.flatMap((area) => grid.within(area)));
    const blockers = [...sources].filter((source) => affected.has(source) || source.value === ERRORS.cycle);
    waitingFor.set(cell, blockers.length);
    for (const blocker of blockers) followers.get(blocker)?.push(cell);
  }

  const ready = [...affected].filter((cell) => waitingFor.get(cell) === 0);
  for (const cell of ready) {
    cell.value = evaluate(cell.tree, grid, functions);
    affected.delete(cell);
    for (const follower of followers.get(cell)) {
      waitingFor.set(follower, waitingFor.get(follower) - 1);
      if (waitingFor.get(follower) === 0) ready.push(follower);
    }
  }
  for (const cell of affected) cell.value = ERRORS.cycle;
}

module.exports = { recalculate };
