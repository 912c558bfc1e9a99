/** What plays next: episode ids, each at most once. */
export class UpNext {
  #ids = [];
  #isPlayable;

  /** Episodes for which `isPlayable(id)` is false keep their places, but are passed over. */
  constructor(isPlayable) {
    this.#isPlayable = isPlayable;
  }

  list() {
    return this.#ids.filter((id) => this.#isPlayable(id));
  }

  playNext(id) {
    this.remove(id);
    this.#ids.unshift(id);
  }

  playLast(id) {
    this.remove(id);
    this.#ids.push(id);
  }

  /** Dragging a row. `position` counts the rows that are shown, from 0. */
  move(id, position) {
    if (!this.#ids.includes(id)) throw new RangeError(`${id} is not queued`);
    this.remove(id);
    const displaced = this.list()[position];
    this.#ids.splice(displaced === undefined ? this.#ids.length : this.#ids.indexOf(displaced), 0, id);
  }

  remove(id) {
    this.#ids = this.#ids.filter((other) => other !== id);
  }

  /** Takes the first episode off the queue. Null if there is none. */
  take() {
    const [id = null] = this.list();
    this.remove(id);
    return id;
  }
}
