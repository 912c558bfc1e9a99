const REFERENCE = /\b(?:href|src)="([^"]*)"/g;
const ANCHOR = /\bid="([^"]*)"/g;
const EXTERNAL = /^([a-z][a-z0-9+.-]*:|\/\/)/i;

/** The output file that a reference leads to, and its fragment. */
function resolve(from, reference) {
  const { pathname, hash } = new URL(reference.replaceAll('&amp;', '&'), `file:///${from}`);
  const path = pathname.endsWith('/') ? `${pathname}index.html` : pathname;
  return { path: path.slice(1), fragment: hash.slice(1) };
}

function anchorsOf(html) {
  return new Set([...html.matchAll(ANCHOR)].map(([, id]) => id));
}

function* linkProblems(path, html, files) {
  for (const [, reference] of html.matchAll(REFERENCE)) {
    if (EXTERNAL.test(reference)) continue;
    const target = resolve(path, reference);
    if (files.has(target.path)) {
      const found = target.fragment === '' || anchorsOf(files.get(target.path)).has(target.fragment);
      if (!found) yield `${reference} names a heading that is not there`;
    } else if (files.has(`${target.path}/index.html`)) {
      yield `${reference} needs a slash at the end`;
    } else {
      yield `${reference} leads nowhere`;
    }
  }
  for (const [, label] of html.matchAll(/<span class="missing">(.*?)<\/span>/g)) {
    yield `the link "${label}" is to a page that is not published`;
  }
}

function* accessibilityProblems(html) {
  for (const [image] of html.matchAll(/<img\b[^>]*>/g)) {
    if (!/\balt=/.test(image)) yield `${image} has no alt text`;
  }
  let previous = 0;
  for (const [, digit] of html.matchAll(/<h([1-6])\b/g)) {
    const level = Number(digit);
    if (previous > 0 && level > previous + 1) yield `the headings jump from level ${previous} to ${level}`;
    previous = level;
  }
}

/** For the weekly report to the editors: `{ path, problem }` for each flaw in a map of output files. */
export function audit(files) {
  const findings = [];
  for (const path of [...files.keys()].sort()) {
    if (!path.endsWith('.html')) continue;
    const html = files.get(path);
    for (const problem of new Set([...linkProblems(path, html, files), ...accessibilityProblems(html)])) {
      findings.push({ path, problem });
    }
  }
  return findings;
}

export function formatFindings(findings) {
  if (findings.length === 0) return 'No problems found.\n';
  const lines = [];
  for (const [index, { path, problem }] of findings.entries()) {
    if (findings[index - 1]?.path !== path) lines.push(path);
    lines.push(`  ${problem}`);
  }
  return `${lines.join('\n')}\n`;
}
