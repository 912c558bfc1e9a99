/** How long to wait after a job's `failures`-th failure. */
export function retryDelay({ baseDelayMs, maxDelayMs }, failures, error) {
  const backoff = baseDelayMs * 2 ** failures;
  return Math.min(Math.max(backoff, error?.retryAfterMs ?? 0), maxDelayMs);
}
