import { StorageError } from './errors.js';

const KEY = 'note-sync';
const VERSION = 2;

/** The part of the Web Storage interface that the client uses. */
export class MemoryStorage {
  #items = new Map();

  getItem(key) {
    return this.#items.get(key) ?? null;
  }

  setItem(key, value) {
    this.#items.set(key, String(value));
  }
}

/** Version 1 kept everything at the top level. */
function upgrade(state) {
  if (state.version !== 1) return state;
  const { deviceId, records, cursor, operations, lastSeq, created } = state;
  return { version: 2, deviceId, created, replica: { records, cursor }, outbox: { operations, lastSeq } };
}

export function loadState(storage, deviceId) {
  const text = storage.getItem(KEY);
  if (text === null) return {};
  let state;
  try {
    state = upgrade(JSON.parse(text));
  } catch (error) {
    throw new StorageError('the saved notes cannot be read', error);
  }
  if (state.version !== VERSION) throw new StorageError('the notes were saved by a newer app');
  if (state.deviceId !== deviceId) throw new StorageError(`the saved notes belong to ${state.deviceId}`);
  return state;
}

/** One write, so that the replica and the outbox are always from the same moment. */
export function saveState(storage, deviceId, state) {
  storage.setItem(KEY, JSON.stringify({ version: VERSION, deviceId, ...state }));
}
