import { BoxOfficeError } from "./errors";

const MINUTE = 60_000;

export type Channel = "web" | "phone" | "agent";
export type HoldKind = Channel | "offer";

export const HOLD_TIME: Record<HoldKind, number> = {
  web: 10 * MINUTE,
  phone: 30 * MINUTE,
  agent: 120 * MINUTE,
  offer: 15 * MINUTE,
};
export const EXTENSION = 5 * MINUTE;
export const PAYMENT_TIME = 5 * MINUTE;
export const LARGEST_PARTY = 8;

export function checkPartySize(size: number): void {
  if (!Number.isInteger(size) || size < 1 || size > LARGEST_PARTY) {
    throw new BoxOfficeError("bad_request", `a party has 1 to ${LARGEST_PARTY} seats`);
  }
}

/** Makes ids such as H1, H2 and so on. */
export function counter(prefix: string): () => string {
  let issued = 0;
  return () => `${prefix}${++issued}`;
}
