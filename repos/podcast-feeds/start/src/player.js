import { planDownloads } from './downloads.js';
import { AlreadySubscribed, FeedError } from './errors.js';
import { Library } from './library.js';
import { progressLabel, recordPosition } from './listening.js';
import { chaptersIn } from './notes.js';
import { fromOpml, toOpml } from './opml.js';
import { UpNext } from './queue.js';
import { Schedule } from './schedule.js';
import { searchEpisodes } from './search.js';
import { shareText } from './sharing.js';
import { episodeOrder } from './show.js';

function present(episode) {
  const { id, showId, title, notes, publishedAt, duration, audioUrl, position } = episode;
  return { id, showId, title, notes, publishedAt, duration, audioUrl, position, label: progressLabel(episode) };
}

const titles = (episodes) => [...episodes].sort(episodeOrder).map((episode) => episode.title);

export function createPlayer({ http, clock = Date }) {
  const library = new Library(http);
  const schedule = new Schedule(clock);
  const everything = () => library.all().flatMap((show) => show.listed()).sort(episodeOrder);

  async function subscribe(url) {
    const show = await library.subscribe(url);
    schedule.succeeded(show);
    return show.id;
  }

  async function refresh(id) {
    const show = library.show(id);
    const { added, withdrawn } = await library.refresh(id);
    schedule.succeeded(show);
    return { added: titles(added), withdrawn: titles(withdrawn) };
  }

  async function refreshDue() {
    for (const show of schedule.due(library.all())) {
      if (!library.all().includes(show)) continue;
      try {
        await refresh(show.id);
      } catch (error) {
        if (!(error instanceof FeedError)) throw error;
        schedule.failed(show, error);
      }
    }
  }

  async function importOpml(text) {
    const outcome = { subscribed: [], failed: [] };
    for (const url of fromOpml(text)) {
      try {
        outcome.subscribed.push(await subscribe(url));
      } catch (error) {
        if (error instanceof FeedError) outcome.failed.push({ url, problem: error.message });
        else if (!(error instanceof AlreadySubscribed)) throw error;
      }
    }
    return outcome;
  }

  function share(episodeId) {
    const episode = library.episode(episodeId);
    return shareText(library.show(episode.showId), episode);
  }

  return {
    subscribe,
    refresh,
    refreshDue,
    importOpml,
    share,
    upNext: new UpNext((id) => everything().some((episode) => episode.id === id)),
    unsubscribe: (id) => library.unsubscribe(id),
    shows: () => library.all().map((show) => ({ id: show.id, url: show.url, ...show.details, problem: schedule.problem(show) })),
    episodes: (id) => library.show(id).listed().map(present),
    inbox: () => everything().filter((episode) => episode.inInbox && !episode.finished).map(present),
    search: (query) => searchEpisodes(everything(), query).map(present),
    chapters: (episodeId) => chaptersIn(library.episode(episodeId).notes),
    listen: (episodeId, seconds) => recordPosition(library.episode(episodeId), seconds),
    downloadPlan: (options) => planDownloads(library.all(), options),
    exportOpml: () => toOpml(library.all()),
  };
}
