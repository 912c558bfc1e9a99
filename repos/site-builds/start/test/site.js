import { createBuilder } from '../src/builder.js';

export function page(fields, body = '') {
  return ['---', ...Object.entries(fields).map(([name, value]) => `${name}: ${value}`), '---', body].join('\n');
}

export const FILES = {
  'theme/layouts/page.html': '{{> menu}}<h1>{{page.title}}</h1>{{page.date | day}}{{{content}}}',
  'theme/layouts/list.html': '{{#each posts}}[{{this.title}}]{{/each}}',
  'theme/partials/menu.html': '{{#each data.menu}}<a href="{{this}}">{{@key}}</a>{{/each}}',
  'theme/static/site.css': 'body { margin: 0 }',
  'data/menu.json': '{ "News": "/news/", "Hours": "/hours/" }',
  'content/news.md': page({ title: 'News', layout: 'list' }),
  'content/hours.md': page({ title: 'Hours' }, 'Nine to five.'),
  'content/fair.md': page({ title: 'Fair', date: '2025-03-01', tags: '[events]' }, 'See [[hours]].'),
  'content/api.md': page({ title: 'API', date: '2025-04-01' }, '```js\nopen()\n```'),
};

/** A site in memory. `calls` has the last build's calls, and `fault(kind, subject)` says which are to throw. */
export function openSite(initial = FILES) {
  let clock = 0;
  const stamps = new Map();
  const site = { files: new Map(), out: new Map(), calls: [], fault: () => false };

  function call(kind, subject) {
    if (site.fault(kind, subject)) throw new Error(`cannot ${kind} ${subject}`);
    site.calls.push([kind, subject]);
  }

  const builder = createBuilder({
    source: {
      list: () => [...site.files.keys()].map((path) => ({ path, stamp: stamps.get(path) })),
      read: (path) => (call('read', path), site.files.get(path)),
    },
    output: {
      write: (path, text) => (call('write', path), site.out.set(path, text)),
      remove(path) {
        call('remove', path);
        if (!site.out.delete(path)) throw new Error(`there is no ${path} to remove`);
      },
    },
    highlight: (code) => (call('highlight', code), `<b>${code}</b>`),
    minify: (html, path) => (call('minify', path), html.replaceAll('\n', '')),
  });

  /** Null deletes a file. */
  site.save = (changes) => {
    for (const [path, text] of Object.entries(changes)) {
      stamps.set(path, ++clock);
      if (text === null) site.files.delete(path);
      else site.files.set(path, text);
    }
  };
  site.build = (changes = {}) => {
    site.save(changes);
    site.calls = [];
    return builder.build();
  };
  site.save(initial);
  return site;
}
