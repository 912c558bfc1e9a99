/** The feed could not be fetched or read. `kind` is `network`, `status`, `redirect` or `format`. */
export class FeedError extends Error {
  constructor(kind, message, { status = null, cause } = {}) {
    super(message, { cause });
    this.name = 'FeedError';
    this.kind = kind;
    this.status = status;
  }
}

export class NotFound extends Error {
  constructor(what, id) {
    super(`there is no ${what} ${id}`);
    this.name = 'NotFound';
  }
}

export class AlreadySubscribed extends Error {
  constructor(url) {
    super(`already subscribed to ${url}`);
    this.name = 'AlreadySubscribed';
  }
}
