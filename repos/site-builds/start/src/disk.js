import fs from 'node:fs';
import path from 'node:path';

function* walk(root, folder = '') {
  for (const entry of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    const name = folder + entry.name;
    if (entry.isDirectory() && entry.name !== 'node_modules') yield* walk(root, `${name}/`);
    else if (entry.isFile()) yield name;
  }
}

export function diskSource(root) {
  return {
    list: () =>
      [...walk(root)].map((name) => {
        const { ino, size, ctimeNs } = fs.statSync(path.join(root, name), { bigint: true });
        return { path: name, stamp: `${ino}:${size}:${ctimeNs}` };
      }),
    read: (name) => fs.readFileSync(path.join(root, name), 'utf8'),
  };
}

export function diskOutput(root) {
  return {
    /** By way of a second name, so that the web server never sends half a file. */
    write(name, text) {
      const target = path.join(root, name);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.writeFileSync(`${target}.part`, text);
      fs.renameSync(`${target}.part`, target);
    },

    remove(name) {
      fs.unlinkSync(path.join(root, name));
      for (let folder = path.dirname(name); folder !== '.'; folder = path.dirname(folder)) {
        if (fs.readdirSync(path.join(root, folder)).length > 0) break;
        fs.rmdirSync(path.join(root, folder));
      }
    },
  };
}
