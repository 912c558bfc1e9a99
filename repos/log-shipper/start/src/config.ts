import { Format, isFormat } from "./formats";
import { globToRegExp } from "./glob";
import { isLevel, Level } from "./levels";

export class ConfigError extends Error {}

export interface SourceOptions {
  service: string;
  paths: string[];
  firstLine?: string;
  format?: string;
  minLevel?: string;
}

const DEFAULT_LIMITS = {
  readBytes: 65_536,
  settleMs: 2_000,
  batchSize: 100,
  lingerMs: 1_000,
  maxInFlight: 4,
  maxBacklog: 5_000,
  firstRetryMs: 500,
  longestRetryMs: 30_000,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;
export type Options = Partial<Limits> & { sources: SourceOptions[] };

export interface Source {
  readonly service: string;
  readonly paths: readonly RegExp[];
  readonly firstLine?: RegExp;
  readonly format: Format;
  readonly minLevel: Level;
}

export interface Config {
  readonly sources: readonly Source[];
  readonly limits: Limits;
}

function sourceFrom({ service, paths, firstLine, format = "text", minLevel = "debug" }: SourceOptions): Source {
  if (paths.length === 0) {
    throw new ConfigError(`${service} has no paths`);
  }
  if (!isFormat(format)) {
    throw new ConfigError(`${service}: ${format} is not a format`);
  }
  if (!isLevel(minLevel)) {
    throw new ConfigError(`${service}: ${minLevel} is not a level`);
  }
  return {
    service,
    paths: paths.map(globToRegExp),
    firstLine: firstLine === undefined ? undefined : new RegExp(firstLine),
    format,
    minLevel,
  };
}

export function configFrom({ sources, ...given }: Options): Config {
  const limits = { ...DEFAULT_LIMITS, ...given };
  for (const [name, value] of Object.entries(limits)) {
    if (!(name in DEFAULT_LIMITS)) {
      throw new ConfigError(`there is no option ${name}`);
    }
    if (!Number.isInteger(value) || value < 1) {
      throw new ConfigError(`${name} must be a whole number above zero`);
    }
  }
  return { sources: sources.map(sourceFrom), limits };
}
