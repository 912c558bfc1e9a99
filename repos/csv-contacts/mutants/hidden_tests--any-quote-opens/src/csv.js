'use strict';

class CsvError extends Error {
  constructor(message) {
    super(message);
    this.name = 'CsvError';
  }
}

/** The records of the text, each as `{ line, fields }`. */
function parseCsv(text) {
  const records = [];
  let position = text.startsWith('\uFEFF') ? 1 : 0;
  let line = 1;

  function take(token) {
    if (!text.startsWith(token, position)) return false;
    position += token.length;
    return true;
  }

  function takeLineEnd() {
    if (!take('\n') && !take('\r\n')) return false;
    line += 1;
    return true;
  }

  function readQuoted() {
    let value = '';
    while (position < text.length) {
      if (take('""')) {
        value += '"';
      } else if (take('"')) {
        return value;
      } else {
        if (text[position] === '\n') line += 1;
        value += text[position++];
      }
    }
    throw new CsvError('a quoted field is never closed');
  }

  function readRecord() {
    const fields = [];
    let value = '';
    while (position < text.length && !takeLineEnd()) {
      if (take(',')) {
        fields.push(value);
        value = '';
      } else if (take('"')) {
        value += readQuoted();
      } else {
        value += text[position++];
      }
    }
    return [...fields, value];
  }

  while (position < text.length) {
    if (takeLineEnd()) continue;
    const firstLine = line;
    records.push({ line: firstLine, fields: readRecord() });
  }
  return records;
}

module.exports = { CsvError, parseCsv };
