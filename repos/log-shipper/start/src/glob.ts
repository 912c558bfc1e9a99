const WILDCARDS: Record<string, string> = {
  "**/": "(?:[^/]+/)*",
  "*": "[^/]*",
  "?": "[^/]",
};

/** `*` and `?` stay within a folder. Two stars and a slash stand for any number of folders. */
export function globToRegExp(glob: string): RegExp {
  const body = glob.replace(/\*\*\/|[^\w/]/g, (token) => WILDCARDS[token] ?? `\\${token}`);
  return new RegExp(`^${body}$`);
}
