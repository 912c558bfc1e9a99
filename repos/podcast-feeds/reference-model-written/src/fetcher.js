import { FeedError } from './errors.js';
import { webAddress } from './urls.js';

const MAX_REDIRECTS = 5;
const PERMANENT = [301, 308];
const TEMPORARY = [302, 303, 307];

function conditionsFrom(headers) {
  const conditions = {};
  if (headers.etag) conditions['if-none-match'] = headers.etag;
  if (headers['last-modified']) conditions['if-modified-since'] = headers['last-modified'];
  return conditions;
}

export class Fetcher {
  #http;

  constructor(http) {
    this.#http = http;
  }

  /**
   * Resolves to `{ body, base, home, conditions }`. The body is null if the page has not changed. `base` is where it
   * was found, `home` is where to ask next time, and `conditions` is what to ask with. `known` has the conditions
   * of the pages that have been read before, by their homes. It is not changed.
   */
  async get(url, known = new Map()) {
    let base = url;
    let home = url;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const conditions = known.get(home);
      const { status, headers, body } = await this.#request(base, conditions);
      if (status === 304) return { body: null, base, home, conditions };
      if (status === 200) return { body, base, home, conditions: conditionsFrom(headers) };
      if (![...PERMANENT, ...TEMPORARY].includes(status)) {
        throw new FeedError('status', `${base} answered ${status}`, { status });
      }
      const target = webAddress(headers.location, base);
      if (!target) throw new FeedError('redirect', `${base} redirects to nowhere`);
      if (PERMANENT.includes(status) && home === base) home = target;
      base = target;
    }
    throw new FeedError('redirect', `${url} redirects too often`);
  }

  async #request(url, conditions) {
    try {
      return await this.#http(url, { accept: 'application/rss+xml, application/xml', ...conditions });
    } catch (cause) {
      throw new FeedError('network', `${url} cannot be reached`, { cause });
    }
  }
}
