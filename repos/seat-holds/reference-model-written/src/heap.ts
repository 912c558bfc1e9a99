/** A binary heap that knows where each item is, so that any of them can be taken out. */
export class Heap<T> {
  private readonly items: T[] = [];
  private readonly places = new Map<T, number>();

  constructor(private readonly precedes: (a: T, b: T) => boolean) {}

  get size(): number {
    return this.items.length;
  }

  peek(): T | undefined {
    return this.items[0];
  }

  add(item: T): void {
    this.put(item, this.items.length);
    this.rise(this.items.length - 1);
  }

  /** Does nothing if the item is not in the heap. */
  remove(item: T): void {
    const place = this.places.get(item);
    if (place === undefined) return;
    this.places.delete(item);
    const filler = this.items.pop() as T;
    if (place < this.items.length) {
      this.put(filler, place);
      // The filler may come from another branch, so it can belong on either side of this place.
      this.sink(place);
      this.rise(place);
    }
  }

  private rise(place: number): void {
    while (place > 0) {
      const parent = (place - 1) >> 1;
      if (!this.precedes(this.items[place], this.items[parent])) return;
      this.swap(place, parent);
      place = parent;
    }
  }

  private sink(place: number): void {
    for (;;) {
      let least = place;
      for (const child of [2 * place + 1, 2 * place + 2]) {
        if (child < this.items.length && this.precedes(this.items[child], this.items[least])) {
          least = child;
        }
      }
      if (least === place) return;
      this.swap(place, least);
      place = least;
    }
  }

  private swap(a: number, b: number): void {
    const moved = this.items[a];
    this.put(this.items[b], a);
    this.put(moved, b);
  }

  private put(item: T, place: number): void {
    this.items[place] = item;
    this.places.set(item, place);
  }
}
