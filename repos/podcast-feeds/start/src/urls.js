import { FeedError } from './errors.js';

/** Measurement services put their own address in front of the real one, often several deep. */
const PREFIXES = [/^count\.podmeter\.example\/redirect\.\w+\//, /^chart\.example\/track\/\w+\//, /^pfx\.example\/e\//];
const TRACKING = /^(utm_\w+|updated|source|listener)$/;

/** What stays the same in an audio address when only its tracking changes. */
export function audioKey(address) {
  const url = new URL(address);
  let path = url.host + url.pathname;
  for (let prefix; (prefix = PREFIXES.find((pattern) => pattern.test(path))); ) {
    path = path.replace(prefix, '').replace(/^https?:\/\//, '');
  }
  const kept = [...url.searchParams].filter(([name]) => !TRACKING.test(name));
  return kept.length === 0 ? path : `${path}?${new URLSearchParams(kept.sort())}`;
}

/** An absolute web address with no fragment, or null. */
export function webAddress(reference, base) {
  if (!reference) return null;
  let url;
  try {
    url = new URL(reference, base);
  } catch {
    return null;
  }
  url.hash = '';
  return /^https?:$/.test(url.protocol) ? url.href : null;
}

/** What people paste, and what directories link to. */
export function feedAddress(typed) {
  const text = typed.trim().replace(/^(feed|podcast|itpc):\/\//i, 'https://');
  const address = webAddress(text.includes('://') ? text : `https://${text}`);
  if (!address) throw new FeedError('format', `${typed} is not a web address`);
  return address;
}
