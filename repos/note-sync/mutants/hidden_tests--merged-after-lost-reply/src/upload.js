import { MAX_BATCH } from './server.js';

/** Sends batches until the outbox is empty. */
export async function upload({ deviceId, transport, outbox, replica, commit }) {
  while (outbox.size > 0) {
    const operations = outbox.claim(MAX_BATCH);
    try {
      const { records } = await transport.push({ deviceId, operations });
      for (const record of records) replica.accept(record);
      for (const { noteId, seq } of operations) outbox.settle(noteId, seq);
    } finally {
      outbox.release();
    }
    commit();
  }
}
