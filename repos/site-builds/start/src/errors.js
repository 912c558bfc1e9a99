/** A mistake in the sources, which an editor can mend. */
export class SourceError extends Error {
  constructor(path, problem, line = null) {
    super(`${path}${line === null ? '' : `:${line}`}: ${problem}`);
    this.name = 'SourceError';
    this.path = path;
    this.line = line;
  }
}

export class CycleError extends Error {
  constructor(keys) {
    super(`these need each other: ${keys.join(' -> ')}`);
    this.name = 'CycleError';
  }
}
