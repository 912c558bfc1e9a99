const takesPart = ({ trailer, publishedAt }) => !trailer && publishedAt !== null;

/** Of a show's listed episodes, those that the publisher has taken down, judging by the items that were read. */
export function takenDown(episodes, items) {
  const present = new Set(items.map((item) => item.key));
  const oldest = items.filter(takesPart).reduce((time, item) => Math.min(time, item.publishedAt), Infinity);
  return episodes.filter((episode) => takesPart(episode) && !present.has(episode.key) && episode.publishedAt > oldest);
}
