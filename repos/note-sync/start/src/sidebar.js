/** The tags as a tree of `{ name, tag, count, children }`. A note counts once for a tag and all below it. */
export function tagTree(notes) {
  const root = { children: new Map() };
  for (const note of notes) {
    for (const tag of note.tags) {
      let node = root;
      for (const name of tag.split('/').filter(Boolean)) {
        if (!node.children.has(name)) node.children.set(name, { ids: new Set(), children: new Map() });
        node = node.children.get(name);
        node.ids.add(note.id);
      }
    }
  }
  return branches(root, '');
}

function branches(node, prefix) {
  return [...node.children.keys()].sort().map((name) => {
    const child = node.children.get(name);
    const tag = prefix + name;
    return { name, tag, count: child.ids.size, children: branches(child, `${tag}/`) };
  });
}
