/** How long to wait after a job's `failures`-th failure. */
export function retryDelay({ baseDelayMs, maxDelayMs }, failures, error) {
  const backoff = Math.min(baseDelayMs * 2 ** (failures - 1), maxDelayMs);
  const requested = Number(error?.retryAfterMs);
  return requested > backoff ? requested : backoff;
}
