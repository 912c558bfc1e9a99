import { SourceError } from './errors.js';
import { escapeHtml, FILTERS } from './text.js';

const MAX_DEPTH = 12;

/** A value that is fetched only if a template asks for it. It gets the next step of the name, if it takes one. */
export class Lazy {
  constructor(fetch, { keyed = false } = {}) {
    this.fetch = fetch;
    this.keyed = keyed;
  }
}

function evaluate({ steps, filters }, scopes) {
  const [first, ...rest] = steps;
  let value = scopes.findLast((scope) => Object.hasOwn(scope, first))?.[first];
  if (value instanceof Lazy) value = value.keyed ? value.fetch(rest.shift()) : value.fetch();
  for (const step of rest) value = value?.[step];
  return filters.reduce((result, filter) => FILTERS[filter](result), value);
}

function isEmpty(value) {
  return !value || (Array.isArray(value) && value.length === 0);
}

function renderNode(node, scopes, partial, depth) {
  if (typeof node === 'string') return node;
  const inner = (nodes, scope = {}) => render(nodes, [...scopes, scope], partial, depth);

  if (node.type === 'partial') {
    if (depth === MAX_DEPTH) throw new SourceError(node.from, `the partial ${node.name} includes itself`);
    const nodes = partial(node.name);
    if (!nodes) throw new SourceError(node.from, `there is no partial ${node.name}`);
    return render(nodes, scopes, partial, depth + 1);
  }

  const value = evaluate(node.value, scopes);
  switch (node.type) {
    case 'if':
      return inner(isEmpty(value) ? node.otherwise : node.body);
    case 'each': {
      const entries = Object.entries(value ?? {});
      if (entries.length === 0) return inner(node.otherwise);
      return entries
        .map(([key, item], index) => inner(node.body, { this: item, '@key': key, '@first': index === 0 }))
        .join('');
    }
    case 'raw':
      return String(value ?? '');
    default:
      return escapeHtml(value ?? '');
  }
}

function render(nodes, scopes, partial, depth) {
  return nodes.map((node) => renderNode(node, scopes, partial, depth)).join('');
}

/** `partial(name)` gives a parsed template, or null. */
export function renderTemplate(nodes, scope, partial) {
  return render(nodes, [scope], partial, 0);
}
