import { Invalid } from './errors.js';

export function assertCents(amount) {
  if (!Number.isSafeInteger(amount) || amount < 0) {
    throw new Invalid(`not an amount in cents: ${amount}`);
  }
}

export function lessPercent(amount, percent) {
  return Math.round((amount * (100 - percent)) / 100);
}

export function plusPercent(amount, percent) {
  return Math.round((amount * (100 + percent)) / 100);
}
