import { SourceError } from './errors.js';
import { splitFrontMatter } from './front-matter.js';
import { slugify } from './text.js';

const URL_PATH = /^\/([\w-]+\/)*$/;

const pathOf = (name) => `content/${name}.md`;

function defaultUrl(name) {
  const parts = name.split('/').map(slugify);
  if (parts.at(-1) === 'index') parts.pop();
  return `/${parts.map((part) => `${part}/`).join('')}`;
}

function summarise(name, fields) {
  const { title = name, date = null, tags = [], url = defaultUrl(name), aliases = [] } = fields;
  const fail = (problem) => {
    throw new SourceError(pathOf(name), problem);
  };
  if (date !== null && !(date instanceof Date)) fail('date must be like 2025-03-01');
  if (!Array.isArray(tags) || !Array.isArray(aliases)) fail('tags and aliases must be lists');
  for (const address of [url, ...aliases]) {
    if (!URL_PATH.test(address)) fail(`${address} must begin and end with a slash`);
  }
  return { name, title: String(title), date, tags: [...new Set(tags.map(slugify))], url, aliases };
}

function newestFirst(a, b) {
  return (b.date?.getTime() ?? 0) - (a.date?.getTime() ?? 0) || (a.name < b.name ? -1 : 1);
}

/** Queries about the pages. A page's name is its path in `content/`, without the extension. */
export function pageQueries(graph, sources) {
  const document = graph.query('document', (name) => {
    const text = sources.text(pathOf(name));
    return text === null ? null : splitFrontMatter(pathOf(name), text);
  });

  const fields = graph.query('fields', (name) => document(name)?.fields ?? null);
  const body = graph.query('body', (name) => document(name)?.body ?? '');

  /** What lists show of a page. Null if it is not published. */
  const summary = graph.query('summary', (name) => {
    const own = fields(name);
    return own === null || own.draft === true ? null : summarise(name, own);
  });

  const link = graph.query('link', (name) => {
    const page = summary(name);
    return page && { url: page.url, title: page.title };
  });

  const all = graph.query('pages', () => {
    const names = sources.under('content/').filter((path) => path.endsWith('.md'));
    return names.map((path) => summary(path.slice(0, -'.md'.length))).filter(Boolean).sort(newestFirst);
  });

  const posts = graph.query('posts', () => all().filter((page) => page.date !== null));
  const tagged = graph.query('tagged', (tag) => all().filter((page) => page.tags.includes(tag)));

  const tags = graph.query('tags', () => {
    const names = [...new Set(all().flatMap((page) => page.tags))].sort();
    return names.map((name) => ({ name, url: `/tags/${name}/`, count: tagged(name).length }));
  });

  return { pathOf, fields, body, summary, link, all, posts, tagged, tags };
}
