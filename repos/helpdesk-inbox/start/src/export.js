'use strict';

const { csvLine } = require('./format');
const { MAX_LIMIT } = require('./query');

const COLUMNS = ['id', 'subject', 'status', 'priority', 'team', 'assignee', 'updatedAt', 'dueAt'];

/** `list` takes a query and returns a page. */
function exportCsv(list, query) {
  const lines = [csvLine(COLUMNS)];
  const seen = new Set();
  let after = null;
  do {
    const page = list({ ...query, limit: MAX_LIMIT, after, before: null });
    for (const ticket of page.tickets) {
      lines.push(csvLine(COLUMNS.map((column) => ticket[column])));
    }
    after = page.next;
    if (seen.has(after)) throw new Error('the export is going round in circles');
    seen.add(after);
  } while (after !== null);
  return lines.join('');
}

module.exports = { exportCsv };
