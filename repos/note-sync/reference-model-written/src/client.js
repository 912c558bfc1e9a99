import { parseChecklist, toggleItem } from './checklist.js';
import { download } from './download.js';
import { Lane } from './lane.js';
import { LinkMap } from './links.js';
import { fromMarkdown, toMarkdown } from './markdown.js';
import { Notebook } from './notebook.js';
import { Outbox } from './outbox.js';
import { Replica } from './replica.js';
import { search } from './search.js';
import { tagTree } from './sidebar.js';
import { loadState, MemoryStorage, saveState } from './storage.js';
import { upload } from './upload.js';

export function createClient({ deviceId, transport, storage = new MemoryStorage() }) {
  const saved = loadState(storage, deviceId);
  const replica = new Replica(saved.replica);
  const outbox = new Outbox(saved.outbox);
  const listeners = new Set();
  let created = saved.created ?? 0;

  function save() {
    saveState(storage, deviceId, { created, replica, outbox });
  }

  function commit() {
    save();
    for (const listener of [...listeners]) listener();
  }

  const notes = new Notebook({ replica, outbox, commit, newId: () => `${deviceId}-${++created}` });
  const session = { deviceId, transport, outbox, replica, save, commit };
  const uploads = new Lane(() => upload(session));
  const downloads = new Lane(() => download(session));

  return {
    notes,

    async sync() {
      await Promise.all([uploads.run(), downloads.run()]);
    },

    status: () => ({ pending: outbox.size }),

    onChange(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },

    search: (query) => search(notes.list(), query),
    links: () => new LinkMap(notes.list()),
    tags: () => tagTree(notes.list()),
    exportNote: (id) => toMarkdown(notes.require(id)),
    importNote: (text) => notes.create(fromMarkdown(text)),

    checklist(id) {
      return {
        items: () => parseChecklist(notes.require(id).body),
        toggle: (index) => notes.update(id, { body: toggleItem(notes.require(id).body, index) }),
      };
    },
  };
}
