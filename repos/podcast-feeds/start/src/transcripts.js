import { FeedError } from './errors.js';
import { decodeEntities } from './xml.js';

const TIMING = /^((?:\d+:)?\d\d:\d\d[.,]\d{3})\s+-->\s+((?:\d+:)?\d\d:\d\d[.,]\d{3})/;
const VOICE = /^<v(?:\.[\w.]+)?\s+([^>]+)>/;
const PARAGRAPH_PAUSE = 2;

function seconds(stamp) {
  return stamp.replace(',', '.').split(':').reduce((total, part) => total * 60 + Number(part), 0);
}

function readCue(block) {
  const lines = block.split('\n');
  const at = lines.findIndex((line) => TIMING.test(line));
  if (at === -1) return null;
  const [, start, end] = TIMING.exec(lines[at]);
  const markup = lines.slice(at + 1).join(' ');
  return {
    start: seconds(start),
    end: seconds(end),
    speaker: VOICE.exec(markup)?.[1].trim() ?? null,
    text: decodeEntities(markup.replace(/<[^>]*>/g, '')).trim(),
  };
}

/** The words of an episode, from a WebVTT or SubRip file. Times are in seconds. */
export class Transcript {
  #cues;

  constructor(source) {
    const blocks = source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n').split(/\n{2,}/);
    this.#cues = blocks
      .filter((block) => !/^(NOTE|STYLE|REGION)\b/.test(block))
      .map(readCue)
      .filter((cue) => cue !== null && cue.text !== '')
      .sort((a, b) => a.start - b.start);
    if (this.#cues.length === 0) throw new FeedError('format', 'the transcript has no words');
  }

  /** The cue to highlight at this position, or null in a silence. */
  at(position) {
    let [low, high] = [0, this.#cues.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#cues[middle].start <= position) low = middle + 1;
      else high = middle;
    }
    const cue = this.#cues[low - 1];
    return cue && position < cue.end ? cue : null;
  }

  /** For reading: a new paragraph starts with a new speaker, or after a pause. */
  paragraphs() {
    const paragraphs = [];
    for (const cue of this.#cues) {
      const last = paragraphs.at(-1);
      const speaker = cue.speaker ?? last?.speaker ?? null;
      if (last?.speaker === speaker && cue.start - last.end < PARAGRAPH_PAUSE) {
        last.text += ` ${cue.text}`;
        last.end = cue.end;
      } else {
        paragraphs.push({ ...cue, speaker });
      }
    }
    return paragraphs;
  }
}
