const THEME = 'theme/';

/** The source folder, as the queries see it. */
export class Sources {
  #graph;
  #source;
  #stamps = new Map();
  #text;
  #under;

  constructor(graph, source) {
    this.#graph = graph;
    this.#source = source;
    this.#text = graph.query('text', (path) => {
      return graph.input(`stamp:${path}`) === undefined ? null : source.read(path);
    });
    this.#under = graph.query('under', (folder) => {
      const inside = graph.input('paths').filter((path) => path.startsWith(folder));
      return inside.map((path) => path.slice(folder.length));
    });
  }

  /** Looks at the folder, and tells the graph what is there now. */
  scan() {
    const visible = this.#source.list().filter(({ path }) => !/(^|\/)\.|~$/.test(path));
    const stamps = new Map(visible.map(({ path, stamp }) => [path, stamp]));
    this.#graph.advance();
    for (const path of new Set([...this.#stamps.keys(), ...stamps.keys()])) {
      if (stamps.get(path) !== this.#stamps.get(path)) this.#graph.set(`stamp:${path}`, stamps.get(path));
    }
    this.#graph.set('paths', [...stamps.keys()].sort());
    this.#stamps = stamps;
  }

  /** Null if there is no such file. */
  text(path) {
    return this.#text(path);
  }

  /** The paths in the folder, from the folder on. */
  under(folder) {
    return this.#under(folder);
  }

  /** `{ path, text }` of the site's file of this name, or else of the theme's, or else null. */
  themed(name) {
    // Both are asked for through the graph, so that it also notices a file that was missing and has appeared.
    for (const path of [name, THEME + name]) {
      const text = this.text(path);
      if (text !== null) return { path, text };
    }
    return null;
  }

  /** The names in this folder of the site and of the theme. */
  themedUnder(folder) {
    return [...new Set([...this.under(folder), ...this.under(THEME + folder)])].sort();
  }
}
