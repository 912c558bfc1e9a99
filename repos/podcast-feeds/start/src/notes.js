import { decodeEntities } from './xml.js';

const CHAPTER = /^[(\[]?(?:(\d+):)?([0-5]?\d):([0-5]\d)[)\]]?\s*(?:[-–:]\s*)?(\S.*)$/;

/** Show notes come as HTML, and are shown as plain text. */
export function plainText(html) {
  const text = html
    .replace(/<(script|style)\b[\s\S]*?<\/\1>/gi, '')
    .replace(/<li\b[^>]*>/gi, '\n• ')
    .replace(/<br\s*\/?>|<\/(p|div|ul|ol|h\d)>/gi, '\n')
    .replace(/<[^>]+>/g, '');
  return decodeEntities(text)
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}

/** Lines of the notes that start with a time. They are chapters only if there are several, in rising order. */
export function chaptersIn(notes) {
  const chapters = [];
  for (const line of notes.split('\n')) {
    const match = CHAPTER.exec(line.replace(/^• /, ''));
    if (!match) continue;
    const [, hours = 0, minutes, seconds, title] = match;
    chapters.push({ start: hours * 3600 + minutes * 60 + Number(seconds), title });
  }
  const rising = chapters.every((chapter, index) => index === 0 || chapter.start > chapters[index - 1].start);
  return chapters.length > 1 && rising ? chapters : [];
}
