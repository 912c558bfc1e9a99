import { NoSuchNote } from './errors.js';
import { applyOperation, makePatch } from './operations.js';
import { checkedFields, checkedTag } from './validate.js';

function displayOrder(a, b) {
  if (a.pinned !== b.pinned) return a.pinned ? -1 : 1;
  const [left, right] = [a.title.toLowerCase(), b.title.toLowerCase()];
  if (left !== right) return left < right ? -1 : 1;
  return a.id < b.id ? -1 : 1;
}

/** The notes as the user sees them: the replica, with the outbox played on top. */
export class Notebook {
  #replica;
  #outbox;
  #newId;
  #commit;

  constructor({ replica, outbox, newId, commit }) {
    this.#replica = replica;
    this.#outbox = outbox;
    this.#newId = newId;
    this.#commit = commit;
  }

  /** `{ id, title, body, pinned, colour, tags }`, or null. */
  get(id) {
    const content = this.#outbox.forNote(id).reduce(applyOperation, this.#replica.content(id));
    return content ? { id, ...content, tags: [...content.tags] } : null;
  }

  /** Pinned notes first, then by title. A tag takes in those below it: `work` finds `work/site`. */
  list({ tag } = {}) {
    const ids = new Set([...this.#replica.ids(), ...this.#outbox.noteIds()]);
    const notes = [...ids].map((id) => this.get(id)).filter(Boolean);
    if (tag === undefined) return notes.sort(displayOrder);
    const wanted = checkedTag(tag);
    const matches = (name) => name === wanted || name.startsWith(`${wanted}/`);
    return notes.filter((note) => note.tags.some(matches)).sort(displayOrder);
  }

  create({ tags = [], ...fields } = {}) {
    const patch = makePatch({
      set: checkedFields(fields),
      tags: Object.fromEntries(tags.map((tag) => [checkedTag(tag), true])),
    });
    const id = this.#newId();
    this.#outbox.add(id, 'create', patch);
    this.#commit();
    return id;
  }

  update(id, fields) {
    this.#edit(id, { set: checkedFields(fields) });
  }

  append(id, text) {
    this.#edit(id, { append: checkedFields({ body: text }).body });
  }

  tag(id, tag) {
    this.#edit(id, { tags: { [checkedTag(tag)]: true } });
  }

  untag(id, tag) {
    this.#edit(id, { tags: { [checkedTag(tag)]: false } });
  }

  remove(id) {
    this.require(id);
    this.#outbox.add(id, 'delete');
    this.#commit();
  }

  require(id) {
    const note = this.get(id);
    if (!note) throw new NoSuchNote(id);
    return note;
  }

  #edit(id, parts) {
    this.require(id);
    this.#outbox.add(id, 'edit', makePatch(parts));
    this.#commit();
  }
}
