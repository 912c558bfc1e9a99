import { Source } from "./config";
import { Disk, FileInfo } from "./ports";

export interface Found {
  readonly file: FileInfo;
  readonly source: Source;
}

/** Inodes are used again after a file is removed, so the inode alone would not do. */
function keyOf(file: FileInfo): string {
  return `${file.inode}-${file.born}`;
}

/** The files to follow, oldest first. A file belongs to the first source that matches it. */
export function discover(disk: Disk, sources: readonly Source[]): Map<string, Found> {
  const found = new Map<string, Found>();
  for (const file of [...disk.list()].sort((a, b) => a.born - b.born)) {
    const source = sources.find(({ paths }) => paths.some((pattern) => pattern.test(file.path)));
    if (source) {
      found.set(keyOf(file), { file, source });
    }
  }
  return found;
}
