import { SourceError } from './errors.js';
import { renderMarkdown } from './markdown.js';
import { parseTemplate } from './template-parser.js';
import { Lazy, renderTemplate } from './template.js';

/** Queries that turn pages into HTML. */
export function renderQueries(graph, { sources, pages, highlight }) {
  const template = graph.query('template', (name) => {
    const file = sources.themed(`${name}.html`);
    return file && parseTemplate(file.path, file.text);
  });

  const data = graph.query('data', (name) => {
    const file = sources.themed(`data/${name}.json`);
    try {
      return file && JSON.parse(file.text);
    } catch (error) {
      throw new SourceError(file.path, error.message);
    }
  });

  const content = graph.query('content', (name) => renderMarkdown(pages.body(name), { link: pages.link, highlight }));

  function inLayout(layout, wantedBy, scope) {
    const nodes = template(`layouts/${layout}`);
    if (!nodes) throw new SourceError(wantedBy, `there is no layout ${layout}`);
    const everywhere = {
      data: new Lazy(data, { keyed: true }),
      pages: new Lazy(pages.all),
      posts: new Lazy(pages.posts),
      tags: new Lazy(pages.tags),
    };
    return renderTemplate(nodes, { ...everywhere, ...scope }, (name) => template(`partials/${name}`));
  }

  const page = graph.query('page', (name) => {
    const fields = pages.fields(name);
    return inLayout(fields.layout ?? 'page', pages.pathOf(name), {
      page: { ...fields, ...pages.summary(name) },
      content: new Lazy(() => content(name)),
    });
  });

  const tagPage = graph.query('tagPage', (tag) =>
    inLayout('tag', `the tag ${tag}`, {
      page: { title: tag, url: `/tags/${tag}/` },
      pages: new Lazy(() => pages.tagged(tag)),
    }),
  );

  const hasLayout = (name) => template(`layouts/${name}`) !== null;

  return { data, content, page, tagPage, hasLayout };
}
