'use strict';

const { BadRequest, NotFound } = require('./errors');

const PRIORITIES = ['low', 'normal', 'high', 'urgent'];
const STATUSES = ['open', 'pending', 'solved'];
const EDITABLE = ['subject', 'status', 'priority', 'team', 'assignee', 'confidential', 'dueAt'];
const DEFAULTS = { status: 'open', priority: 'normal', team: 'support', assignee: null, confidential: false, dueAt: null };

function toColumns(fields) {
  const unknown = Object.keys(fields).find((field) => !EDITABLE.includes(field));
  if (unknown) throw new BadRequest(`cannot set ${unknown}`);

  const { priority, ...columns } = fields;
  if ('status' in columns && !STATUSES.includes(columns.status)) {
    throw new BadRequest(`unknown status ${columns.status}`);
  }
  if ('dueAt' in columns && columns.dueAt !== null && !Number.isSafeInteger(columns.dueAt)) {
    throw new BadRequest('dueAt must be a time or null');
  }
  if (priority !== undefined) {
    if (!PRIORITIES.includes(priority)) throw new BadRequest(`unknown priority ${priority}`);
    columns.urgency = PRIORITIES.indexOf(priority);
  }
  return columns;
}

class Tickets {
  constructor(table, clock) {
    this.table = table;
    this.clock = clock;
  }

  /** Returns the new ticket's number. */
  open(fields) {
    if (!fields.subject) throw new BadRequest('a ticket needs a subject');
    const now = this.clock.now();
    const columns = toColumns({ ...DEFAULTS, ...fields });
    return this.table.insert({ ...columns, createdAt: now, updatedAt: now }).id;
  }

  update(id, changes) {
    this.bulkUpdate([id], changes);
  }

  bulkUpdate(ids, changes) {
    const columns = { ...toColumns(changes), updatedAt: this.clock.now() };
    ids.forEach((id) => this.#assertExists(id));
    ids.forEach((id) => this.table.update(id, columns));
  }

  delete(id) {
    this.#assertExists(id);
    this.table.delete(id);
  }

  #assertExists(id) {
    if (!this.table.find(id)) throw new NotFound(id);
  }
}

module.exports = { Tickets, PRIORITIES, STATUSES };
