export class InvalidNote extends Error {
  constructor(field, problem) {
    super(`${field} ${problem}`);
    this.name = 'InvalidNote';
    this.field = field;
  }
}

export class NoSuchNote extends Error {
  constructor(id) {
    super(`there is no note ${id}`);
    this.name = 'NoSuchNote';
    this.id = id;
  }
}

export class ProtocolError extends Error {
  constructor(message) {
    super(message);
    this.name = 'ProtocolError';
  }
}

export class StorageError extends Error {
  constructor(message, cause) {
    super(message, { cause });
    this.name = 'StorageError';
  }
}
