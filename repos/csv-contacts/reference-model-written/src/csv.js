'use strict';

class CsvError extends Error {
  constructor(message) {
    super(message);
    this.name = 'CsvError';
  }
}

/** The records of the text, each as `{ line, fields }`, where `line` is the line on which the record starts. */
function parseCsv(text) {
  let position = text.startsWith('\uFEFF') ? 1 : 0;
  let line = 1;

  /** The length of the LF or CRLF at the current position, or 0 if there is none. */
  function lineEndLength() {
    if (text[position] === '\n') return 1;
    return text[position] === '\r' && text[position + 1] === '\n' ? 2 : 0;
  }

  function readQuoted() {
    const openedOn = line;
    const start = position + 1;
    for (position = start; position < text.length; position += 1) {
      if (text[position] === '\n') {
        line += 1;
      } else if (text[position] === '"') {
        position += 1;
        if (text[position] !== '"') return text.slice(start, position - 1).replaceAll('""', '"');
      }
    }
    throw new CsvError(`the quoted field that starts on line ${openedOn} is never closed`);
  }

  function readPlain() {
    const start = position;
    while (position < text.length && text[position] !== ',' && lineEndLength() === 0) position += 1;
    return text.slice(start, position);
  }

  function readField() {
    const quoted = text[position] === '"' ? readQuoted() : '';
    // Anything after a closing quote is kept as ordinary text.
    return quoted + readPlain();
  }

  function readRecord() {
    const startLine = line;
    const fields = [readField()];
    while (text[position] === ',') {
      position += 1;
      fields.push(readField());
    }
    return { line: startLine, fields };
  }

  const records = [];
  while (position < text.length) {
    if (lineEndLength() === 0) records.push(readRecord());
    position += lineEndLength();
    line += 1;
  }
  return records;
}

module.exports = { CsvError, parseCsv };
