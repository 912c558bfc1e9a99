export { BoxOffice } from "./boxoffice";
export type { HoldView } from "./boxoffice";
export { BoxOfficeError } from "./errors";
export type { Notice } from "./outbox";
export type { Clock } from "./timeline";
export type { RowPlan } from "./venue";
