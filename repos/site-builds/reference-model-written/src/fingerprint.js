import { createHash } from 'node:crypto';

function canonical(value) {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value === null || typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (value instanceof Map) return `Map${canonical([...value])}`;
  // The order of the keys counts, since a template can walk them.
  const fields = Object.keys(value).map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`);
  return `{${fields.join(',')}}`;
}

/** A short text that is the same for values that are the same. */
export function fingerprint(value) {
  return createHash('sha1').update(canonical(value)).digest('base64');
}
