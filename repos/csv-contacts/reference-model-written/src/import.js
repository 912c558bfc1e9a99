'use strict';

const { CsvError, parseCsv } = require('./csv');

const DETAILS = ['name', 'company', 'notes'];
const EMAIL = /^[^\s@]+@[^\s@]+\.[^\s@]+$/;

function importContacts(book, text) {
  const [header, ...rows] = parseCsv(text);
  const columns = (header?.fields ?? []).map((name) => name.trim().toLowerCase());
  if (!columns.includes('email')) throw new CsvError('the file has no email column');

  const report = { created: 0, updated: 0, rejected: [] };
  for (const { line, fields } of rows) {
    if (fields.length !== columns.length) {
      report.rejected.push({ line, reason: 'field_count' });
      continue;
    }
    const value = (column) => (fields[columns.indexOf(column)] ?? '').trim();
    const email = value('email').toLowerCase();
    if (!EMAIL.test(email)) {
      report.rejected.push({ line, reason: 'invalid_email' });
      continue;
    }

    const existing = book.find(email);
    const contact = existing ?? { email };
    for (const column of DETAILS) {
      if (value(column) !== '') contact[column] = value(column);
    }
    book.save(contact);
    report[existing ? 'updated' : 'created'] += 1;
  }
  return report;
}

module.exports = { importContacts };
