const BEARER = /\b(Bearer) [\w.~+/-]+=*/g;
const ASSIGNMENT = /\b(password|secret|api_key)=[^\s&]+/gi;
const LONG_NUMBER = /\b\d{13,19}\b/g;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  [...digits].reverse().forEach((digit, place) => {
    const value = Number(digit) * (place % 2 === 1 ? 2 : 1);
    sum += value > 9 ? value - 9 : value;
  });
  return sum % 10 === 0;
}

/** Takes out credentials, and all but the last four digits of a card number. */
export function redact(text: string): string {
  return text
    .replace(BEARER, "$1 [hidden]")
    .replace(ASSIGNMENT, "$1=[hidden]")
    .replace(LONG_NUMBER, (digits) => (passesLuhn(digits) ? `[card ${digits.slice(-4)}]` : digits));
}
