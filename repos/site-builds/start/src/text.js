const ESCAPES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

export function escapeHtml(text) {
  return String(text).replace(/[&<>"]/g, (character) => ESCAPES[character]);
}

export function slugify(text) {
  return String(text)
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}

export function isoDay(date) {
  return date.toISOString().slice(0, 10);
}

export const FILTERS = {
  day: (date) => (date ? isoDay(date) : ''),
  long: (date) => (date ? `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}` : ''),
  count: (list) => list?.length ?? 0,
  join: (list) => (list ?? []).join(', '),
  slug: slugify,
  upper: (text) => String(text ?? '').toUpperCase(),
};
