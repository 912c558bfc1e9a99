const LEVELS = ["debug", "info", "warn", "error"] as const;

export type Level = (typeof LEVELS)[number];

const SPELLINGS: Record<string, Level> = {
  TRACE: "debug",
  DEBUG: "debug",
  INFO: "info",
  WARN: "warn",
  WARNING: "warn",
  ERROR: "error",
  FATAL: "error",
};

const LEVEL_WORD = new RegExp(`\\b(${Object.keys(SPELLINGS).join("|")})\\b`);

export function isLevel(name: string): name is Level {
  return (LEVELS as readonly string[]).includes(name);
}

/** By the first such word in the first line. An entry with none is `info`. */
export function levelOf(text: string): Level {
  const word = LEVEL_WORD.exec(text.split("\n", 1)[0]);
  return word ? SPELLINGS[word[1]] : "info";
}

export function reaches(level: Level, minimum: Level): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(minimum);
}
