import { InvalidNote } from './errors.js';

const HEADER = /^---\n([\s\S]*?)\n---\n/;
const HEADING = /^# (.*)\n\n?/;

/** A file that other Markdown editors can open. Settings that are at their defaults are left out. */
export function toMarkdown({ title, body, pinned, colour, tags }) {
  const settings = [];
  if (tags.length > 0) settings.push(`tags: [${tags.join(', ')}]`);
  if (pinned) settings.push('pinned: true');
  if (colour !== 'plain') settings.push(`colour: ${colour}`);

  const header = settings.length > 0 ? `---\n${settings.join('\n')}\n---\n` : '';
  const heading = title === '' ? '' : `# ${title}\n\n`;
  return header + heading + body;
}

function readSettings(text) {
  const fields = {};
  for (const line of text.split('\n')) {
    if (line.trim() === '') continue;
    const match = /^(\w+):\s*(.*)$/.exec(line);
    if (!match) throw new InvalidNote('header', `has a bad line: ${line}`);
    const [, key, value] = match;
    if (key === 'tags') {
      fields.tags = value.replace(/^\[|\]$/g, '').split(',').map((tag) => tag.trim()).filter(Boolean);
    } else if (key === 'pinned') {
      fields.pinned = value === 'true';
    } else if (key === 'colour' || key === 'color') {
      fields.colour = value;
    }
  }
  return fields;
}

/** The fields for a new note. Settings of other editors are ignored. */
export function fromMarkdown(source) {
  let text = source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const fields = {};

  const header = HEADER.exec(text);
  if (header) {
    Object.assign(fields, readSettings(header[1]));
    text = text.slice(header[0].length);
  }
  const heading = HEADING.exec(text);
  if (heading) {
    fields.title = heading[1].trim();
    text = text.slice(heading[0].length);
  }
  return { ...fields, body: text };
}
