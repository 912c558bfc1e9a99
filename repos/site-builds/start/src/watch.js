import { SourceError } from './errors.js';

const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function describe({ written, removed }) {
  if (written.length + removed.length === 0) return 'Nothing to do';
  const parts = [];
  if (written.length > 0) parts.push(`wrote ${plural(written.length, 'file')}`);
  if (removed.length > 0) parts.push(`removed ${plural(removed.length, 'file')}`);
  return `Built: ${parts.join(', ')}`;
}

/**
 * Builds at once, and again after each burst of saves. `subscribe(listener)` reports saves and returns
 * a function that stops it. `purge(paths)` tells the CDN. Returns a function that stops the watching.
 */
export function watch(builder, { subscribe, purge, report, timers = globalThis, quietMs = 150, retryMs = 10_000 }) {
  let timer = null;

  function schedule(delay) {
    timers.clearTimeout(timer);
    timer = timers.setTimeout(run, delay);
  }

  function run() {
    try {
      const result = builder.build();
      purge([...result.written, ...result.removed]);
      report(describe(result));
    } catch (error) {
      report(`Failed: ${error.message}`);
      if (!(error instanceof SourceError)) schedule(retryMs);
    }
  }

  const unsubscribe = subscribe(() => schedule(quietMs));
  run();
  return () => {
    unsubscribe();
    timers.clearTimeout(timer);
  };
}
