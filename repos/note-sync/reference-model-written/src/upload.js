import { MAX_BATCH } from './server.js';

/** Sends batches until the outbox is empty. */
export async function upload({ deviceId, transport, outbox, replica, save, commit }) {
  while (outbox.size > 0) {
    const operations = outbox.claim(MAX_BATCH);
    const lastSeq = operations.at(-1).seq;
    try {
      // If the app is killed from here on, it must still know that these may have been sent.
      save();
      const { records } = await transport.push({ deviceId, operations });
      for (const record of records) {
        replica.accept(record);
        outbox.settle(record.id, record.seen[deviceId] ?? 0);
      }
      outbox.acknowledge(lastSeq);
    } finally {
      outbox.release();
    }
    commit();
  }
}
