/** What a value was worked out from, and when it runs out. */
class Dependencies {
  tags = new Set();

  constructor(expiresAt) {
    this.expiresAt = expiresAt;
  }

  on(tag) {
    this.tags.add(tag);
  }

  until(time) {
    this.expiresAt = Math.min(this.expiresAt, time);
  }

  include(other) {
    for (const tag of other.tags) this.on(tag);
  }
}

/** A least-recently-used cache whose entries are dropped by tag or by age. */
export class Cache {
  #entries = new Map();
  #keysByTag = new Map();
  #computing = [];
  #clock;
  #capacity;
  #maxAge;

  constructor({ clock, capacity, maxAge }) {
    this.#clock = clock;
    this.#capacity = capacity;
    this.#maxAge = maxAge;
  }

  /**
   * The value under `key`, from `compute(depends)` if there is none. `compute` may itself call
   * `remember`, and need not repeat the dependencies of the values that it gets that way.
   */
  remember(key, compute) {
    const cached = this.#lookUp(key);
    if (cached) {
      this.#computing.at(-1)?.include(cached.depends);
      return cached.value;
    }

    const depends = new Dependencies(this.#clock.now() + this.#maxAge);
    let value;
    this.#computing.push(depends);
    try {
      value = compute(depends);
    } finally {
      this.#computing.pop();
    }
    this.#store(key, { value, depends });
    this.#computing.at(-1)?.include(depends);
    return value;
  }

  invalidate(tag) {
    for (const key of [...(this.#keysByTag.get(tag) ?? [])]) {
      this.#drop(key);
    }
  }

  #lookUp(key) {
    const entry = this.#entries.get(key);
    if (!entry) return null;
    if (this.#clock.now() >= entry.depends.expiresAt) {
      this.#drop(key);
      return null;
    }
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry;
  }

  #store(key, entry) {
    this.#entries.set(key, entry);
    for (const tag of entry.depends.tags) {
      if (!this.#keysByTag.has(tag)) this.#keysByTag.set(tag, new Set());
      this.#keysByTag.get(tag).add(key);
    }
    while (this.#entries.size > this.#capacity) {
      this.#drop(this.#entries.keys().next().value);
    }
  }

  #drop(key) {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    for (const tag of entry.depends.tags) {
      const keys = this.#keysByTag.get(tag);
      keys.delete(key);
      if (keys.size === 0) this.#keysByTag.delete(tag);
    }
  }
}
