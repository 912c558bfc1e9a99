const TERM = /(-?)(?:(tag|is|colour):)?(?:"([^"]*)"|(\S+))/g;
const SNIPPET_RADIUS = 30;
const TITLE_WEIGHT = 5;

function fold(text) {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

/** Words, "quoted phrases", `tag:x`, `colour:x` and `is:pinned`. A leading minus turns a term round. */
export function parseQuery(query) {
  return [...query.matchAll(TERM)]
    .map(([, minus, field, phrase, word]) => ({
      negated: minus === '-',
      field: field ?? 'text',
      value: fold(phrase ?? word),
    }))
    .filter((term) => term.value !== '');
}

function occurrences(text, value) {
  return fold(text).split(value).length - 1;
}

function weigh(note, { field, value }) {
  switch (field) {
    case 'tag':
      return note.tags.some((tag) => fold(tag) === value) ? 1 : 0;
    case 'colour':
      return note.colour === value ? 1 : 0;
    case 'is':
      if (value === 'pinned') return note.pinned ? 1 : 0;
      return value === 'untagged' && note.tags.length === 0 ? 1 : 0;
    default:
      return TITLE_WEIGHT * occurrences(note.title, value) + occurrences(note.body, value);
  }
}

function score(note, terms) {
  let total = 0;
  for (const term of terms) {
    const weight = weigh(note, term);
    if (weight > 0 === term.negated) return null;
    total += weight;
  }
  return total;
}

function snippet(body, terms) {
  const text = body.replace(/\s+/g, ' ').trim();
  const folded = fold(text);
  const hits = terms
    .filter((term) => term.field === 'text' && !term.negated)
    .map((term) => folded.indexOf(term.value))
    .filter((index) => index >= 0);
  const centre = hits.length > 0 ? Math.min(...hits) : 0;
  const start = Math.max(0, centre - SNIPPET_RADIUS);
  const end = start + 2 * SNIPPET_RADIUS;
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}

/** The notes that satisfy every term, best first. Equal ones stay in the order given. */
export function search(notes, query) {
  const terms = parseQuery(query);
  if (terms.length === 0) return [];
  return notes
    .map((note) => ({ note, points: score(note, terms) }))
    .filter(({ points }) => points !== null)
    .sort((a, b) => b.points - a.points)
    .map(({ note }) => ({ id: note.id, title: note.title, snippet: snippet(note.body, terms) }));
}
