import { SourceError } from './errors.js';
import { FILTERS } from './text.js';

const TAG = /\{\{\{(.*?)\}\}\}|\{\{(.*?)\}\}/g;
const NAME = /^@?[\w-]+(\.[\w-]+)*$/;

function expression(text, fail) {
  const [name, ...filters] = text.split('|').map((part) => part.trim());
  if (!NAME.test(name)) fail(`"${name}" is not the name of a value`);
  const unknown = filters.find((filter) => !Object.hasOwn(FILTERS, filter));
  if (unknown !== undefined) fail(`there is no filter "${unknown}"`);
  return { steps: name.split('.'), filters };
}

/** A list of nodes, each a text or an object with a `type`. */
export function parseTemplate(path, source) {
  const root = [];
  const open = [];
  let nodes = root;
  let position = 0;

  for (const match of source.matchAll(TAG)) {
    const fail = (problem) => {
      throw new SourceError(path, problem, source.slice(0, match.index).split('\n').length);
    };
    nodes.push(source.slice(position, match.index));
    position = match.index + match[0].length;
    const tag = (match[1] ?? match[2]).trim();

    if (tag.startsWith('!')) continue;
    if (tag.startsWith('>')) {
      nodes.push({ type: 'partial', name: tag.slice(1).trim(), from: path });
    } else if (tag.startsWith('#')) {
      const [, type, rest] = /^#(if|each) +(.+)$/.exec(tag) ?? fail(`there is no block ${tag}`);
      const node = { type, value: expression(rest, fail), body: [], otherwise: [] };
      nodes.push(node);
      open.push({ node, outer: nodes });
      nodes = node.body;
    } else if (tag === 'else') {
      if (nodes !== open.at(-1)?.node.body) fail('a stray else');
      nodes = open.at(-1).node.otherwise;
    } else if (tag.startsWith('/')) {
      if (open.at(-1)?.node.type !== tag.slice(1)) fail(`a stray ${tag}`);
      nodes = open.pop().outer;
    } else {
      nodes.push({ type: match[1] === undefined ? 'escaped' : 'raw', value: expression(tag, fail) });
    }
  }

  if (open.length > 0) throw new SourceError(path, `#${open.at(-1).node.type} is never closed`);
  root.push(source.slice(position));
  return root;
}
