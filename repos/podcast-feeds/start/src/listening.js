const OUTRO_SECONDS = 30;

/** Notes how far the listener has got. The last half minute is usually credits, and counts as the end. */
export function recordPosition(episode, seconds) {
  if (!Number.isFinite(seconds) || seconds < 0) throw new RangeError(`${seconds} is not a position`);
  const { duration } = episode;
  episode.position = Math.min(Math.floor(seconds), duration ?? Infinity);
  if (duration !== null && episode.position >= Math.max(duration - OUTRO_SECONDS, duration / 2)) {
    episode.finished = true;
  }
}

function spoken(seconds) {
  const minutes = Math.max(1, Math.round(seconds / 60));
  const hours = Math.floor(minutes / 60);
  if (hours === 0) return `${minutes} min`;
  return minutes % 60 === 0 ? `${hours} h` : `${hours} h ${minutes % 60} min`;
}

/** The line under an episode's title. */
export function progressLabel({ duration, position, finished }) {
  if (finished) return 'Played';
  if (duration === null) return position > 0 ? 'Started' : '';
  return position > 0 ? `${spoken(duration - position)} left` : spoken(duration);
}
