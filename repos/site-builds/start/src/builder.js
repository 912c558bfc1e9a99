import { Graph } from './graph.js';
import { pageQueries } from './pages.js';
import { Publisher } from './publisher.js';
import { renderQueries } from './render.js';
import { routeQueries } from './routes.js';
import { Sources } from './sources.js';
import { escapeHtml } from './text.js';

export function createBuilder({ source, output, highlight = escapeHtml, minify = (html) => html }) {
  const graph = new Graph();
  const sources = new Sources(graph, source);
  const pages = pageQueries(graph, sources);
  const render = renderQueries(graph, { sources, pages, highlight });
  const routes = routeQueries(graph, { sources, pages, render, minify });
  const publisher = new Publisher(output);

  return {
    /** Nothing is published until every file has been made. */
    build() {
      sources.scan();
      const files = new Map(routes.paths().map((path) => [path, routes.file(path)]));
      return publisher.publish(files);
    },
  };
}
