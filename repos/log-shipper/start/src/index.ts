export { ConfigError } from "./config";
export type { Options, SourceOptions } from "./config";
export type { Status } from "./health";
export type { Answer, Clock, Collector, Disk, Entry, FileInfo, Ports, Store } from "./ports";
export { Shipper } from "./shipper";
