'use strict';

const { contains } = require('./address');

const BAND_HEIGHT = 16;

const bandOf = (row) => Math.floor(row / BAND_HEIGHT);

function bandsOf({ top, bottom }) {
  const bands = [];
  for (let band = bandOf(top); band <= bandOf(bottom); band++) bands.push(band);
  return bands;
}

/** Finds the formulas that refer to a place. They are filed by bands of rows, so that a search looks at few of them. */
class Watchers {
  #bands = new Map();

  add(cell) {
    for (const band of cell.areas.flatMap(bandsOf)) {
      if (!this.#bands.has(band)) this.#bands.set(band, new Set());
      this.#bands.get(band).add(cell);
    }
  }

  remove(cell) {
    for (const band of cell.areas.flatMap(bandsOf)) this.#bands.get(band).delete(cell);
  }

  of(place) {
    const candidates = [...(this.#bands.get(bandOf(place.row)) ?? [])];
    return candidates.filter((cell) => cell.areas.some((area) => contains(area, place)));
  }
}

module.exports = { Watchers };
