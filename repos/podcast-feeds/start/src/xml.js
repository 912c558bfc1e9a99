import { FeedError } from './errors.js';

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };
const TOKEN = /<!--[\s\S]*?-->|<!\[CDATA\[([\s\S]*?)\]\]>|<[?!][^>]*>|<\/([\w:.-]+)\s*>|<([\w:.-]+)((?:"[^"]*"|'[^']*'|[^>"'])*)>|([^<]+)/y;
const ATTRIBUTE = /([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;

export function decodeEntities(text) {
  return text.replace(/&(?:#x([\da-f]+)|#(\d+)|([a-z]+));/gi, (whole, hex, decimal, name) => {
    if (name) return Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : whole;
    const code = hex ? parseInt(hex, 16) : Number(decimal);
    return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
  });
}

export function escapeXml(text) {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

class Element {
  children = [];
  content = '';

  constructor(name, attributes = {}) {
    this.name = name;
    this.attributes = attributes;
  }

  all(name) {
    return this.children.filter((child) => child.name === name);
  }

  first(name) {
    return this.children.find((child) => child.name === name) ?? null;
  }

  /** The trimmed text of the first child of this name, or '' if there is none. */
  text(name) {
    return this.first(name)?.content.trim() ?? '';
  }
}

function attributesOf(text) {
  const pairs = [...text.matchAll(ATTRIBUTE)].map(([, name, double, single]) => [name, decodeEntities(double ?? single)]);
  return Object.fromEntries(pairs);
}

/** The document, as an element whose child is the root. A download that was cut short is an error. */
export function parseXml(source) {
  const open = [new Element('#document')];
  for (let position = 0; position < source.length; position = TOKEN.lastIndex) {
    TOKEN.lastIndex = position;
    const match = TOKEN.exec(source);
    if (!match) throw new FeedError('format', `bad markup at character ${position}`);
    const [, literal, closing, opening, rest, text] = match;

    if (opening) {
      const element = new Element(opening, attributesOf(rest));
      open.at(-1).children.push(element);
      if (!rest.endsWith('/')) open.push(element);
    } else if (closing) {
      if (open.pop().name !== closing) throw new FeedError('format', `a stray </${closing}>`);
    } else {
      open.at(-1).content += literal ?? decodeEntities(text ?? '');
    }
  }
  if (open.length > 1) throw new FeedError('format', `<${open.at(-1).name}> is never closed`);
  return open[0];
}
