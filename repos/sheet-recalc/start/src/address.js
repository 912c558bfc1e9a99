'use strict';

const { SheetError } = require('./errors');

// A place is { row, column }, and an area is { top, left, bottom, right }, ends included. All count from 0.

const ADDRESS = /^([A-Z]{1,3})([1-9]\d{0,5})$/;

function columnIndex(letters) {
  if (!/^[A-Z]{1,3}$/i.test(letters)) throw new SheetError(`there is no column ${letters}`);
  return [...letters.toUpperCase()].reduce((index, letter) => index * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

function columnLetters(index) {
  const last = String.fromCharCode(65 + (index % 26));
  return index < 26 ? last : columnLetters(Math.floor(index / 26) - 1) + last;
}

function parseAddress(text) {
  const match = ADDRESS.exec(String(text).toUpperCase());
  if (!match) throw new SheetError(`there is no cell ${text}`);
  return { row: Number(match[2]) - 1, column: columnIndex(match[1]) };
}

function formatAddress({ row, column }) {
  return `${columnLetters(column)}${row + 1}`;
}

function areaBetween(a, b) {
  return {
    top: Math.min(a.row, b.row),
    left: Math.min(a.column, b.column),
    bottom: Math.max(a.row, b.row),
    right: Math.max(a.column, b.column),
  };
}

/** From `B2` or `B2:D5`. */
function parseArea(text) {
  const [first, second = first, extra] = String(text).split(':');
  if (extra !== undefined) throw new SheetError(`there is no range ${text}`);
  return areaBetween(parseAddress(first), parseAddress(second));
}

function contains({ top, left, bottom, right }, { row, column }) {
  return top <= row && row <= bottom && left <= column && column <= right;
}

function* placesIn({ top, left, bottom, right }) {
  for (let row = top; row <= bottom; row++) {
    for (let column = left; column <= right; column++) yield { row, column };
  }
}

module.exports = { areaBetween, columnIndex, columnLetters, contains, formatAddress, parseAddress, parseArea, placesIn };
