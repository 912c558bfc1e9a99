'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');

const { AddressBook } = require('../src/address-book');
const { importContacts } = require('../src/import');

function load(text) {
  const book = new AddressBook();
  return { book, report: importContacts(book, text) };
}

const notes = (text) => load(text).book.all().map((contact) => contact.notes);

test('an address matches in any letter case and keeps its other details', () => {
  const book = new AddressBook();
  book.save({ email: 'ana@example.com', name: 'Ana', company: 'Mill' });
  const report = importContacts(book, 'email,name,company\n Ana@Example.com ,,Forge\n');
  assert.deepEqual(report, { created: 0, updated: 1, rejected: [] });
  assert.deepEqual(book.all(), [{ email: 'ana@example.com', name: 'Ana', company: 'Forge', notes: '' }]);
});

test('an address that comes twice in a file is one contact, in lower case', () => {
  const { book, report } = load('email,name\nBO@example.com,Bo\nbo@EXAMPLE.com,Bo Lind\n');
  assert.deepEqual(report, { created: 1, updated: 1, rejected: [] });
  assert.deepEqual(book.all(), [{ email: 'bo@example.com', name: 'Bo Lind', company: '', notes: '' }]);
});

test('line breaks and empty lines inside quotes are kept as they are', () => {
  const text = 'email,notes\r\na@example.com,"one\r\n\r\ntwo\nthree"\r\nb@example.com,four\r\n';
  assert.deepEqual(notes(text), ['one\r\n\r\ntwo\nthree', 'four']);
});

test('doubled quotes next to the ends of a field and to commas', () => {
  const text = 'email,notes\na@example.com,"""a"",""b"""\nb@example.com,""\nc@example.com,""""';
  assert.deepEqual(notes(text), ['"a","b"', '', '"']);
});

test('a quote inside an unquoted field is an ordinary character', () => {
  const text = 'notes,email\nwants the 27" screen,a@example.com\nsaid ""no"",b@example.com\n';
  assert.deepEqual(notes(text), ['wants the 27" screen', 'said ""no""']);
});

for (const [name, end] of [['LF', '\n'], ['CRLF', '\r\n']]) {
  test(`line numbers count empty lines and lines inside quotes, with ${name}`, () => {
    const lines = ['', 'email,notes', 'a@example.com,"one', 'two"', '', 'nowhere,"three', '', 'four"', 'b@example.com', ''];
    assert.deepEqual(load(lines.join(end) + end).report, {
      created: 1,
      updated: 0,
      rejected: [{ line: 6, reason: 'invalid_email' }, { line: 9, reason: 'field_count' }],
    });
  });
}

test('a row of empty fields is a row', () => {
  assert.deepEqual(load('email,name\n,\n').report.rejected, [{ line: 2, reason: 'invalid_email' }]);
});

test('the last record can end with an empty field and no line break', () => {
  assert.deepEqual(load('email,name\na@example.com,').report, { created: 1, updated: 0, rejected: [] });
});

test('a byte order mark can come before a quoted header', () => {
  assert.deepEqual(notes('\uFEFF"EMAIL",Phone, Notes \na@example.com,555," hello "'), ['hello']);
});

test('an unclosed quote imports nothing', () => {
  const book = new AddressBook();
  const text = 'email,notes\na@example.com,fine\nb@example.com,"oops\nc@example.com,fine\n';
  assert.throws(() => importContacts(book, text), { name: 'CsvError' });
  assert.deepEqual(book.all(), []);
});

test('a file needs an email column', () => {
  assert.throws(() => load('name\nAna\n'), { name: 'CsvError' });
  assert.throws(() => load(''), { name: 'CsvError' });
});

test('rejected rows are listed in file order, whatever the reason', () => {
  const { rejected } = load('email,name\nnowhere,A\nb@example.com\nc@example,C\nnowhere,D,extra\n').report;
  assert.deepEqual(rejected, [
    { line: 2, reason: 'invalid_email' },
    { line: 3, reason: 'field_count' },
    { line: 4, reason: 'invalid_email' },
    { line: 5, reason: 'field_count' },
  ]);
});

/** Repeatable random choices: `below(n)` is a whole number under n, and `pick(list)` is an item. */
function dice(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const below = (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

test('random files give back the rows that they were written from', () => {
  const pieces = ['a', 'Mill', ' ', ',', '"', '""', '\n', '\r\n', 'é'];
  const valid = ['ana@example.com', 'Ana@Example.com', ' BO@example.com ', 'bo@example.com', 'cy@example.org'];
  for (let seed = 1; seed <= 150; seed++) {
    const { below, pick } = dice(seed);
    const columns = ['email'];
    for (const column of ['name', 'company', 'notes', 'phone']) {
      if (below(4)) columns.splice(below(columns.length + 1), 0, column);
    }
    let text = pick(['', '\uFEFF']);

    /** Adds a record, and returns the line on which it starts. */
    function write(fields) {
      while (below(4) === 0) text += pick(['\n', '\r\n']);
      const line = text.split('\n').length;
      const quoted = (field) => /^"|[,\n]/.test(field) || below(3) === 0;
      text += fields.map((field) => (quoted(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(',');
      text += pick(['\n', '\r\n']);
      return line;
    }

    write(columns.map((column) => pick([column, column.toUpperCase(), ` ${column} `])));
    const contacts = new Map();
    const expected = { created: 0, updated: 0, rejected: [] };
    for (let count = below(8); count > 0; count--) {
      const address = below(5) ? pick(valid) : pick(['nowhere', 'a b@example.com']);
      const words = () => Array.from({ length: below(4) }, () => pick(pieces)).join('');
      const row = Object.fromEntries(columns.map((column) => [column, column === 'email' ? address : words()]));
      const extra = below(6) === 0 ? [words()] : [];
      const line = write([...Object.values(row), ...extra]);
      if (extra.length > 0 || !valid.includes(address)) {
        expected.rejected.push({ line, reason: extra.length > 0 ? 'field_count' : 'invalid_email' });
        continue;
      }
      const email = address.trim().toLowerCase();
      expected[contacts.has(email) ? 'updated' : 'created'] += 1;
      const contact = contacts.get(email) ?? { email, name: '', company: '', notes: '' };
      for (const column of ['name', 'company', 'notes']) contact[column] = row[column]?.trim() || contact[column];
      contacts.set(email, contact);
    }
    if (below(2)) text = text.replace(/\r?\n$/, '');

    const { book, report } = load(text);
    assert.deepEqual(report, expected, JSON.stringify(text));
    assert.deepEqual(book.all(), [...contacts.values()], JSON.stringify(text));
  }
});
