/** Of a show's listed episodes, those that the publisher has taken down, judging by the items that were read. */
export function takenDown(episodes, items) {
  const present = new Set(items.map((item) => item.key));
  const regular = items.filter((item) => !item.trailer && item.publishedAt !== null);
  const oldest = regular.reduce((time, item) => Math.min(time, item.publishedAt), Infinity);
  return episodes.filter((episode) => !episode.trailer && !present.has(episode.key) && episode.publishedAt > oldest);
}
