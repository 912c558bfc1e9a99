const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const ZONES = { GMT: 0, UT: 0, UTC: 0, Z: 0, EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7 };
const RFC_822 =
  /^(?:(?:mon|tue|wed|thu|fri|sat|sun),\s*)?(\d{1,2})\s+([a-z]{3})\s+(\d{4}|\d\d)\s+(\d\d):([0-5]\d)(?::([0-5]\d))?\s+(\S+)$/i;
const ISO_8601 = /^(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z|([+-]\d\d)(?::?(\d\d))?)$/;

/** Minutes ahead of UTC, or NaN. */
function zoneOffset(zone) {
  const match = /^([+-])(\d\d)([0-5]\d)$/.exec(zone);
  if (!match) return ZONES[zone.toUpperCase()] * 60;
  const minutes = Number(match[2]) * 60 + Number(match[3]);
  return match[1] === '-' ? -minutes : minutes;
}

function fromRfc822(text) {
  const match = RFC_822.exec(text);
  if (!match) return NaN;
  const [day, hour, minute, second] = [match[1], match[4], match[5], match[6] ?? 0].map(Number);
  const year = Number(match[3]) + (match[3].length === 2 ? 2000 : 0);
  const month = MONTHS.indexOf(match[2].toLowerCase());
  const local = Date.UTC(year, month, day, hour, minute, second);
  if (month === -1 || new Date(local).getUTCDate() !== day) return NaN;
  return local - zoneOffset(match[7]) * 60_000;
}

function fromIso8601(text) {
  const [, year, month, day, time, hours = '+00', minutes = '00'] = ISO_8601.exec(text);
  // Date.parse would take 30 February for a day in March.
  if (new Date(Date.UTC(Number(year), Number(month) - 1, Number(day))).getUTCDate() !== Number(day)) return NaN;
  return Date.parse(`${year}-${month}-${day}T${time}${hours}:${minutes}`);
}

/** A time, or null. */
export function parseDate(text) {
  const time = ISO_8601.test(text) ? fromIso8601(text) : fromRfc822(text);
  return Number.isNaN(time) ? null : time;
}

/** Seconds, from `1:02:03`, `62:03` or `3723`; or null. */
export function parseDuration(text) {
  if (!/^\d+(:[0-5]?\d){0,2}(\.\d+)?$/.test(text)) return null;
  return Math.round(text.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0));
}
