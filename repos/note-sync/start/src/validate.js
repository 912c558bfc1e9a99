import { InvalidNote } from './errors.js';

export const COLOURS = ['plain', 'yellow', 'green', 'blue', 'red'];

const MAX_TITLE = 200;
const MAX_TEXT = 100_000;
const TAG = /^[\p{L}\p{N}][\p{L}\p{N}_/-]{0,39}$/u;

const CHECKS = {
  title(value) {
    if (typeof value !== 'string') return 'must be text';
    if (value.length > MAX_TITLE) return `must be at most ${MAX_TITLE} characters`;
    return /[\r\n]/.test(value) ? 'must be one line' : null;
  },
  body(value) {
    if (typeof value !== 'string') return 'must be text';
    return value.length > MAX_TEXT ? `must be at most ${MAX_TEXT} characters` : null;
  },
  pinned(value) {
    return typeof value === 'boolean' ? null : 'must be true or false';
  },
  colour(value) {
    return COLOURS.includes(value) ? null : `must be one of ${COLOURS.join(', ')}`;
  },
};

/** A copy of the fields, without those that are undefined. */
export function checkedFields(fields) {
  const checked = {};
  for (const [field, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(CHECKS, field)) throw new InvalidNote(field, 'cannot be set');
    const problem = CHECKS[field](value);
    if (problem) throw new InvalidNote(field, problem);
    checked[field] = value;
  }
  return checked;
}

/** Tags are kept in lower case, with no leading hash sign. */
export function checkedTag(tag) {
  const name = String(tag).trim().replace(/^#/, '').normalize('NFC').toLowerCase();
  if (!TAG.test(name)) throw new InvalidNote('tag', `cannot be "${tag}"`);
  return name;
}
