const LINK = /\[\[([^[\]|\n]+)(?:\|([^[\]\n]+))?\]\]/g;

function titleKey(title) {
  return title.trim().replace(/\s+/g, ' ').toLowerCase();
}

/** The `[[Title]]` and `[[Title|label]]` links of a body, in order. */
export function parseLinks(body) {
  return [...body.matchAll(LINK)].map((match) => ({
    title: match[1].trim(),
    label: (match[2] ?? match[1]).trim(),
    offset: match.index,
  }));
}

/** How a set of notes link to each other. Of several notes with one title, links lead to the first. */
export class LinkMap {
  #notes;
  #byTitle = new Map();

  constructor(notes) {
    this.#notes = notes;
    for (const note of notes) {
      const key = titleKey(note.title);
      if (key !== '' && !this.#byTitle.has(key)) this.#byTitle.set(key, note.id);
    }
  }

  resolve(title) {
    return this.#byTitle.get(titleKey(title)) ?? null;
  }

  from(id) {
    const note = this.#notes.find((candidate) => candidate.id === id);
    return parseLinks(note?.body ?? '').map((link) => ({ ...link, target: this.resolve(link.title) }));
  }

  /** The other notes that link to this one. */
  to(id) {
    return this.#notes
      .filter((note) => note.id !== id)
      .filter((note) => parseLinks(note.body).some((link) => this.resolve(link.title) === id))
      .map((note) => note.id);
  }

  /** Titles that are linked to but that no note has, most wanted first. */
  missing() {
    const wanted = new Map();
    for (const { title } of this.#notes.flatMap((note) => parseLinks(note.body))) {
      if (this.resolve(title) !== null) continue;
      const entry = wanted.get(titleKey(title)) ?? { title, count: 0 };
      entry.count += 1;
      wanted.set(titleKey(title), entry);
    }
    return [...wanted.values()].sort((a, b) => b.count - a.count);
  }
}
