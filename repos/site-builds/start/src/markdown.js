import { escapeHtml, slugify } from './text.js';

const INLINE = /`([^`]+)`|\[\[([^\]|]+)(?:\|([^\]]+))?\]\]|\[([^\]]+)\]\(([^)\s]+)\)|\*\*(.+?)\*\*|\*(.+?)\*/g;
const HEADING = /^(#{1,6}) +(.*)$/;
const BULLET = /^[-*] +/;
const NUMBER = /^\d+\. +/;
const QUOTE = /^> ?/;
const FENCE = /^```(\w*)\s*$/;

function inline(text, hooks) {
  let html = '';
  let position = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, code, name, label, caption, href, strong, emphasis] = match;
    html += escapeHtml(text.slice(position, match.index));
    position = match.index + whole.length;
    if (code) {
      html += `<code>${escapeHtml(code)}</code>`;
    } else if (name) {
      const target = hooks.link(name.trim());
      html += target
        ? `<a href="${escapeHtml(target.url)}">${escapeHtml(label ?? target.title)}</a>`
        : `<span class="missing">${escapeHtml(label ?? name)}</span>`;
    } else if (caption) {
      html += `<a href="${escapeHtml(href)}">${inline(caption, hooks)}</a>`;
    } else {
      html += strong ? `<strong>${inline(strong, hooks)}</strong>` : `<em>${inline(emphasis, hooks)}</em>`;
    }
  }
  return html + escapeHtml(text.slice(position));
}

function takeWhile(lines, wanted) {
  const count = lines.findIndex((line) => !wanted(line));
  return lines.splice(0, count === -1 ? lines.length : count);
}

function isProse(line) {
  return line.trim() !== '' && ![HEADING, BULLET, NUMBER, QUOTE, FENCE].some((pattern) => pattern.test(line));
}

function list(tag, marker, lines, hooks) {
  const items = takeWhile(lines, (line) => marker.test(line));
  return `<${tag}>${items.map((item) => `<li>${inline(item.replace(marker, ''), hooks)}</li>`).join('')}</${tag}>`;
}

/** Takes one block off the front of `lines`. */
function block(lines, hooks) {
  const [first] = lines;
  if (FENCE.test(first)) {
    const [, language] = FENCE.exec(lines.shift());
    const code = takeWhile(lines, (line) => line.trimEnd() !== '```').join('\n');
    lines.shift();
    return `<pre>${language ? hooks.highlight(code, language) : escapeHtml(code)}</pre>`;
  }
  if (HEADING.test(first)) {
    const [, marks, text] = HEADING.exec(lines.shift());
    return `<h${marks.length} id="${slugify(text)}">${inline(text, hooks)}</h${marks.length}>`;
  }
  if (QUOTE.test(first)) {
    const quoted = takeWhile(lines, (line) => QUOTE.test(line)).map((line) => line.replace(QUOTE, ''));
    return `<blockquote>${renderMarkdown(quoted.join('\n'), hooks)}</blockquote>`;
  }
  if (BULLET.test(first)) return list('ul', BULLET, lines, hooks);
  if (NUMBER.test(first)) return list('ol', NUMBER, lines, hooks);
  return `<p>${inline(takeWhile(lines, isProse).join(' '), hooks)}</p>`;
}

/** `hooks.link(name)` gives `{ url, title }` or null, and `hooks.highlight(code, language)` gives HTML. */
export function renderMarkdown(text, hooks) {
  const lines = text.split('\n');
  const blocks = [];
  while (lines.length > 0) {
    if (lines[0].trim() === '') lines.shift();
    else blocks.push(block(lines, hooks));
  }
  return blocks.join('\n');
}
