import { SourceError } from './errors.js';

const DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d)?$/;
const FIELD = /^([A-Za-z]\w*):\s*(.*)$/;

function scalar(text, fail) {
  if (/^".*"$|^'.*'$/.test(text)) return text.slice(1, -1);
  if (text === 'true' || text === 'false') return text === 'true';
  if (/^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (!DATE.test(text)) return text;

  const date = new Date(text.includes('T') ? `${text}Z` : text);
  if (Number.isNaN(date.getTime()) || !date.toISOString().startsWith(text)) fail(`there is no date ${text}`);
  return date;
}

function value(text, fail) {
  if (!text.startsWith('[')) return scalar(text, fail);
  if (!text.endsWith(']')) fail('a list must end with ]');
  const items = text.slice(1, -1).split(',');
  return items.map((item) => item.trim()).filter(Boolean).map((item) => scalar(item, fail));
}

/** `{ fields, body }`. Dates and times are in UTC. */
export function splitFrontMatter(path, text) {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  if (lines[0] !== '---') return { fields: {}, body: lines.join('\n') };
  const end = lines.indexOf('---', 1);
  if (end === -1) throw new SourceError(path, 'the front matter is never closed', 1);

  const fields = {};
  for (let index = 1; index < end; index++) {
    const line = lines[index].trim();
    if (line === '' || line.startsWith('#')) continue;
    const fail = (problem) => {
      throw new SourceError(path, problem, index + 1);
    };
    const [, name, rest] = FIELD.exec(line) ?? fail('expected "name: value"');
    if (Object.hasOwn(fields, name)) fail(`${name} is set twice`);
    fields[name] = value(rest, fail);
  }
  return { fields, body: lines.slice(end + 1).join('\n') };
}
