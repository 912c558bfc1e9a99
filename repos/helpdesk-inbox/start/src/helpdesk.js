'use strict';

const { canSee } = require('./access');
const { NotFound } = require('./errors');
const { exportCsv } = require('./export');
const { formatTime } = require('./format');
const { linkHeader } = require('./links');
const { readPage } = require('./pager');
const { parseQuery } = require('./query');
const { Table } = require('./table');
const { PRIORITIES, Tickets } = require('./tickets');

function present(row) {
  return {
    id: row.id,
    subject: row.subject,
    status: row.status,
    priority: PRIORITIES[row.urgency],
    team: row.team,
    assignee: row.assignee,
    createdAt: formatTime(row.createdAt),
    updatedAt: formatTime(row.updatedAt),
    dueAt: formatTime(row.dueAt),
  };
}

function createHelpdesk({ clock }) {
  const table = new Table();

  function get(agent, id) {
    const row = table.find(id);
    if (!row || !canSee(agent, row)) throw new NotFound(id);
    return present(row);
  }

  function list(agent, query = {}) {
    const { rows, next, previous } = readPage(table, parseQuery(query), (row) => canSee(agent, row));
    return { tickets: rows.map(present), next, previous };
  }

  return {
    tickets: new Tickets(table, clock),
    get,
    list,
    exportCsv: (agent, query = {}) => exportCsv((pageQuery) => list(agent, pageQuery), query),
  };
}

module.exports = { createHelpdesk, linkHeader };
