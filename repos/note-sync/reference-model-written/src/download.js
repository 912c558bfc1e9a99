/** Reads the change feed to its end. Each page is kept as it comes, so a long first download can resume. */
export async function download({ deviceId, transport, outbox, replica, save, commit }) {
  let page;
  do {
    page = await transport.pull({ cursor: replica.cursor });
    for (const record of page.records) {
      replica.accept(record);
      outbox.settle(record.id, record.seen[deviceId] ?? 0);
    }
    replica.advance(page.cursor, outbox.awaited);
    // An empty page changes no note. Announcing it would keep a listener that calls `sync()` going for ever.
    if (page.records.length > 0) commit();
    else save();
  } while (page.more);
}
