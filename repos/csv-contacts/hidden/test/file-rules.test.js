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
