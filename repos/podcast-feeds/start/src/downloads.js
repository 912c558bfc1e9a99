const BYTES_PER_SECOND = 16_000;
const USUAL_SECONDS = 3600;

/** Many feeds give a length of 0 or 1, so a small one is not believed. */
function sizeOf({ bytes, duration }) {
  return bytes > 100_000 ? bytes : (duration ?? USUAL_SECONDS) * BYTES_PER_SECOND;
}

/** The first of each list, then the second of each, and so on. */
function* inTurns(lists) {
  const longest = Math.max(0, ...lists.map((list) => list.length));
  for (let round = 0; round < longest; round++) {
    for (const list of lists) {
      if (round < list.length) yield list[round];
    }
  }
}

/**
 * Which episodes to keep on the device. Those that the listener has started come first. The shows then take
 * turns with their inbox episodes, so that a daily one does not crowd out the rest.
 */
export function planDownloads(shows, { budgetBytes, perShow = 3, stored = [] }) {
  const unfinished = shows.map((show) => show.listed().filter((episode) => !episode.finished));
  const started = unfinished.flat().filter((episode) => episode.position > 0);
  const waiting = unfinished.map((episodes) =>
    episodes.filter((episode) => episode.inInbox && episode.position === 0).slice(0, perShow),
  );

  const keep = [];
  let left = budgetBytes;
  for (const episode of [...started, ...inTurns(waiting)]) {
    if (sizeOf(episode) > left) continue;
    left -= sizeOf(episode);
    keep.push(episode);
  }

  return {
    fetch: keep.filter(({ id }) => !stored.includes(id)).map(({ id, audioUrl }) => ({ id, url: audioUrl })),
    discard: stored.filter((id) => !keep.some((episode) => episode.id === id)),
    bytes: budgetBytes - left,
  };
}
