const SEARCHED = [
  ['title', 4],
  ['notes', 1],
];

function wordsOf(text) {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The last word of the query may be unfinished, as the listener is still typing. */
function relevance(episode, terms) {
  const fields = SEARCHED.map(([field, weight]) => ({ words: wordsOf(episode[field]), weight }));
  let total = 0;
  for (const [index, term] of terms.entries()) {
    const matches = index === terms.length - 1 ? (word) => word.startsWith(term) : (word) => word === term;
    const best = fields.find(({ words }) => words.some(matches));
    if (!best) return 0;
    total += best.weight;
  }
  return total;
}

/** The episodes that have every word, best first. Equal ones stay in the order given. */
export function searchEpisodes(episodes, query) {
  const terms = wordsOf(query);
  return episodes
    .map((episode) => ({ episode, points: relevance(episode, terms) }))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.points - a.points)
    .map(({ episode }) => episode);
}
