import { Level, levelOf } from "./levels";

export type Fields = Readonly<Record<string, string>>;

const PAIR = /([\w.]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g;

function logfmtFields(text: string): Fields {
  const fields: Record<string, string> = {};
  for (const [, name, quoted, bare] of text.matchAll(PAIR)) {
    fields[name] = quoted === undefined ? bare : quoted.replace(/\\(.)/g, "$1");
  }
  return fields;
}

/** Only the plain values at the top. Anything that is not a JSON object has no fields. */
function jsonFields(text: string): Fields {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    return {};
  }
  if (typeof parsed !== "object" || parsed === null || Array.isArray(parsed)) {
    return {};
  }
  const plain = Object.entries(parsed).filter(([, value]) => typeof value !== "object");
  return Object.fromEntries(plain.map(([name, value]) => [name, String(value)]));
}

const FORMATS = {
  text: (): Fields => ({}),
  logfmt: logfmtFields,
  json: jsonFields,
};

export type Format = keyof typeof FORMATS;

export function isFormat(name: string): name is Format {
  return Object.hasOwn(FORMATS, name);
}

export interface Description {
  readonly level: Level;
  readonly trace?: string;
}

/** What the collector indexes. A field named `level` wins over any word in the text. */
export function describe(text: string, format: Format): Description {
  const { level, trace_id: trace } = FORMATS[format](text);
  return { level: levelOf(level?.toUpperCase() ?? text), ...(trace ? { trace } : {}) };
}
