'use strict';

const assert = require('node:assert/strict');
const test = require('node:test');

const { AddressBook } = require('../src/address-book');
const { importContacts } = require('../src/import');

test('imports good rows and reports bad ones', () => {
  const book = new AddressBook();
  const report = importContacts(book, 'Name,Email\n"Reyes, Ana",ana@example.com\nBo,nowhere\n');
  assert.deepEqual(report, { created: 1, updated: 0, rejected: [{ line: 3, reason: 'invalid_email' }] });
  assert.equal(book.find('ana@example.com').name, 'Reyes, Ana');
});

test('notes can run over two lines', () => {
  const book = new AddressBook();
  const report = importContacts(book, 'email,notes\nana@example.com,"Met in May\nCall back"\n');
  assert.deepEqual(report.rejected, []);
  assert.equal(book.find('ana@example.com').notes, 'Met in May\nCall back');
});

test('a doubled quote is a quote', () => {
  const book = new AddressBook();
  importContacts(book, 'email,company\nana@example.com,"The ""Old"" Mill"\n');
  assert.equal(book.find('ana@example.com').company, 'The "Old" Mill');
});
