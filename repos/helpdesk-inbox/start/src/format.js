'use strict';

const TIMESTAMP = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

/** A time in the form that the public API uses. */
function formatTime(time) {
  return time === null ? null : `${new Date(time).toISOString().slice(0, 19)}Z`;
}

/** NaN if the text is not an API time. */
function parseTime(text) {
  if (text === null) return null;
  return TIMESTAMP.test(text) ? Date.parse(text) : NaN;
}

function csvLine(values) {
  const cells = values.map((value) => {
    const text = String(value ?? '');
    return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  });
  return `${cells.join(',')}\n`;
}

module.exports = { formatTime, parseTime, csvLine };
