import { ProtocolError } from './errors.js';

/** A transport that speaks JSON through the `fetch` that the platform supplies. */
export function httpTransport({ fetch, baseUrl, token, timeoutMs = 30_000 }) {
  async function post(path, body) {
    const response = await fetch(new URL(path, baseUrl), {
      method: 'POST',
      headers: { authorization: `Bearer ${await token()}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    });
    if (!response.ok) throw new ProtocolError(`the server answered ${response.status}`);

    // Hotel and train networks answer with a sign-in page of their own.
    if (!response.headers.get('content-type')?.startsWith('application/json')) {
      throw new ProtocolError('the reply is not from the server');
    }
    const reply = await response.json();
    if (!Array.isArray(reply?.records)) throw new ProtocolError('the reply has no records');
    return reply;
  }

  return {
    push: (request) => post('sync/push', request),
    pull: (request) => post('sync/pull', request),
  };
}
