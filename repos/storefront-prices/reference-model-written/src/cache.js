/** What a value was worked out from, and when it runs out. */
class Dependencies {
  tags = new Set();
  /** When the value is known to stop being right. */
  #validUntil = Infinity;
  /** When the value is too old to be trusted. */
  #tooOldAt;

  constructor(tooOldAt) {
    this.#tooOldAt = tooOldAt;
  }

  get expiresAt() {
    return Math.min(this.#validUntil, this.#tooOldAt);
  }

  on(tag) {
    this.tags.add(tag);
  }

  until(time) {
    this.#validUntil = Math.min(this.#validUntil, time);
  }

  include(other, { inheritAge }) {
    for (const tag of other.tags) this.on(tag);
    this.until(other.#validUntil);
    if (inheritAge) this.#tooOldAt = Math.min(this.#tooOldAt, other.#tooOldAt);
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
   * The result counts as being as old as the oldest of those values, unless `inheritAge` is false.
   */
  remember(key, compute, { inheritAge = true } = {}) {
    const entry = this.#lookUp(key) ?? this.#compute(key, compute, inheritAge);
    const outer = this.#computing.at(-1);
    outer?.depends.include(entry.depends, { inheritAge: outer.inheritAge });
    return entry.value;
  }

  invalidate(tag) {
    for (const key of [...(this.#keysByTag.get(tag) ?? [])]) {
      this.#drop(key);
    }
  }

  #compute(key, compute, inheritAge) {
    const depends = new Dependencies(this.#clock.now() + this.#maxAge);
    let value;
    this.#computing.push({ depends, inheritAge });
    try {
      value = compute(depends);
    } finally {
      this.#computing.pop();
    }
    const entry = { value, depends };
    this.#store(key, entry);
    return entry;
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
