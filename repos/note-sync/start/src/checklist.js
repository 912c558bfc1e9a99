const ITEM = /^(\s*)[-*] \[([ xX])\] (.*)$/;
const FENCE = /^\s*(```|~~~)/;

/** The `- [ ]` lines of a body, outside code blocks, each as `{ line, depth, done, text }`. */
export function parseChecklist(body) {
  const items = [];
  let inCode = false;
  for (const [line, text] of body.split('\n').entries()) {
    if (FENCE.test(text)) inCode = !inCode;
    const match = inCode ? null : ITEM.exec(text);
    if (!match) continue;
    const indent = match[1].replaceAll('\t', '  ').length;
    items.push({ line, depth: Math.floor(indent / 2), done: match[2] !== ' ', text: match[3] });
  }
  return items;
}

/** The body with one item ticked or unticked, together with the items nested in it. */
export function toggleItem(body, index) {
  const items = parseChecklist(body);
  const item = items[index];
  if (!item) throw new RangeError(`there is no item ${index}`);

  const following = items.slice(index + 1);
  const sibling = following.findIndex((other) => other.depth <= item.depth);
  const nested = sibling === -1 ? following : following.slice(0, sibling);

  const lines = body.split('\n');
  for (const { line } of [item, ...nested]) {
    lines[line] = lines[line].replace(/\[[ xX]\]/, item.done ? '[ ]' : '[x]');
  }
  return lines.join('\n');
}
