import { setImmediate as turn } from 'node:timers/promises';

import { createClient, MemoryStorage } from '../src/index.js';

/** A device on a perfect connection. */
export function wired(server, deviceId) {
  const transport = { push: async (request) => server.push(request), pull: async (request) => server.pull(request) };
  return createClient({ deviceId, transport });
}

/** A device whose requests wait in `open` until the test moves them along. */
export function mobile(server, deviceId, storage = new MemoryStorage()) {
  const open = [];
  const log = [];

  const send = (kind) => (body) =>
    new Promise((resolve, reject) => {
      const request = { kind, body: structuredClone(body), reply: null };
      const close = async (finish) => {
        open.splice(open.indexOf(request), 1);
        finish();
        await turn();
      };
      request.arrive = () => (request.reply ??= server[kind](request.body));
      request.answer = () => close(() => resolve(request.arrive()));
      request.fail = () => close(() => reject(new Error('connection lost')));
      open.push(request);
      log.push(request);
    });

  const client = createClient({ deviceId, storage, transport: { push: send('push'), pull: send('pull') } });

  /** Calls `sync()`. The result's `state` follows the promise. */
  async function begin() {
    const call = { state: 'pending' };
    client.sync().then(() => (call.state = 'resolved'), () => (call.state = 'rejected'));
    await turn();
    return call;
  }

  /** Answers requests until there are no more. */
  async function drain() {
    for (let count = 0; open.length > 0; count++) {
      if (count > 200) throw new Error('the requests never end');
      await open[0].answer();
    }
  }

  const waiting = (kind) => open.find((request) => request.kind === kind);
  return { ...client, storage, open, log, begin, drain, waiting };
}
