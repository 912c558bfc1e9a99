import { SourceError } from './errors.js';
import { atomFeed, redirectPage, sitemap } from './feeds.js';

const fileFor = (url) => `${url.slice(1)}index.html`;

/** Queries about the output: which files there are, and what is in each. */
export function routeQueries(graph, { sources, pages, render, minify }) {
  const makers = {
    page: render.page,
    tag: render.tagPage,
    alias: (name) => redirectPage(pages.link(name)),
    static: (name) => sources.themed(`static/${name}`).text,
    feed: () => atomFeed(render.data('site') ?? {}, pages.posts(), render.content),
    sitemap: () => sitemap(render.data('site') ?? {}, pages.all()),
  };

  const table = graph.query('routes', () => {
    const routes = new Map();
    function add(path, kind, name = '') {
      const other = routes.get(path);
      if (other) throw new SourceError(path, `is wanted by both ${other.kind} ${other.name} and ${kind} ${name}`);
      routes.set(path, { kind, name });
    }

    for (const page of pages.all()) {
      add(fileFor(page.url), 'page', page.name);
      for (const alias of page.aliases) add(fileFor(alias), 'alias', page.name);
    }
    if (render.hasLayout('tag')) {
      for (const tag of pages.tags()) add(fileFor(tag.url), 'tag', tag.name);
    }
    for (const name of sources.themedUnder('static/')) add(name, 'static', name);
    add('feed.xml', 'feed');
    add('sitemap.xml', 'sitemap');
    return routes;
  });

  const route = graph.query('route', (path) => table().get(path));

  const raw = graph.query('raw', (path) => {
    const { kind, name } = route(path);
    return makers[kind](name);
  });

  // A query of its own, so that a new route to the same HTML does not run the minifier again.
  const isMinified = graph.query('isMinified', (path) => path.endsWith('.html') && route(path).kind !== 'static');

  const file = graph.query('file', (path) => (isMinified(path) ? minify(raw(path), path) : raw(path)));

  return { paths: () => [...table().keys()], file };
}
