/**
 * An operation is `{ seq, noteId, kind, patch }`, where `kind` is `create`, `edit` or `delete`.
 * A patch is `{ set, append, tags }`: new values for fields, then text for the end of the body,
 * and for each tag that it names, whether the note is to have it.
 */

const BLANK = Object.freeze({ title: '', body: '', pinned: false, colour: 'plain', tags: [] });

export function makePatch({ set = {}, append = '', tags = {} } = {}) {
  return { set, append, tags };
}

/** One patch with the effect of `first` and then `second`. */
export function composePatches(first, second) {
  return {
    set: { ...first.set, ...second.set },
    append: 'body' in second.set ? second.append : first.append + second.append,
    tags: { ...first.tags, ...second.tags },
  };
}

function applyPatch(content, patch) {
  const next = { ...content, ...patch.set };
  const tags = new Set(content.tags);
  for (const [tag, wanted] of Object.entries(patch.tags)) {
    if (wanted) tags.add(tag);
    else tags.delete(tag);
  }
  return { ...next, body: next.body + patch.append, tags: [...tags].sort() };
}

/**
 * A note's content after the operation. Content is undefined for a note that is not known,
 * and null for one that has been deleted. The server and the devices both use this.
 */
export function applyOperation(content, { kind, patch }) {
  if (content === null) return null;
  switch (kind) {
    case 'create':
      return applyPatch(content ?? BLANK, patch);
    case 'edit':
      return content && applyPatch(content, patch);
    case 'delete':
      return null;
    default:
      throw new TypeError(`unknown kind of operation: ${kind}`);
  }
}
