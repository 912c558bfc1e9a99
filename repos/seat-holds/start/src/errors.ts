export type Refusal =
  | "bad_plan"
  | "bad_request"
  | "unknown_band"
  | "unknown_seat"
  | "unknown_performance"
  | "unknown_hold"
  | "unknown_payment"
  | "unknown_order"
  | "seat_taken"
  | "no_room"
  | "hold_ended"
  | "payment_under_way"
  | "cannot_extend"
  | "already_waiting";

export class BoxOfficeError extends Error {
  constructor(
    readonly code: Refusal,
    message: string,
  ) {
    super(message);
    this.name = "BoxOfficeError";
  }
}

export function found<T>(value: T | undefined, code: Refusal, name: string): T {
  if (value === undefined) {
    throw new BoxOfficeError(code, `there is no ${code.replace("unknown_", "")} ${name}`);
  }
  return value;
}
