export { AutoSync } from './autosync.js';
export { createClient } from './client.js';
export { InvalidNote, NoSuchNote, ProtocolError, StorageError } from './errors.js';
export { httpTransport } from './http.js';
export { Server } from './server.js';
export { MemoryStorage } from './storage.js';
