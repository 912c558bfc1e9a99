export class NotFound extends Error {
  constructor(kind, id) {
    super(`unknown ${kind}: ${id}`);
    this.name = 'NotFound';
  }
}

export class Invalid extends Error {
  constructor(message) {
    super(message);
    this.name = 'Invalid';
  }
}
