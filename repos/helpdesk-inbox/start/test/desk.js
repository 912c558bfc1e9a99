'use strict';

const assert = require('node:assert/strict');

const { createHelpdesk } = require('../src/helpdesk');

const MORNING = Date.UTC(2025, 2, 3, 8);
const AGENT = { name: 'sam', teams: ['support'], admin: false };
const SECRET = { team: 'legal', confidential: true };

const ids = (page) => page.tickets.map((ticket) => ticket.id);

function openDesk() {
  const clock = { time: MORNING, now: () => clock.time };
  const desk = createHelpdesk({ clock });

  /** Opens `count` tickets, `gap` milliseconds apart. */
  function add(count, fields = {}, gap = 60_000) {
    return Array.from({ length: count }, () => {
      clock.time += gap;
      return desk.tickets.open({ subject: 'Cannot sign in', ...fields });
    });
  }

  /** Every page, from the first to the last. */
  function walk(query, agent = AGENT) {
    const pages = [desk.list(agent, query)];
    while (pages.at(-1).next !== null) {
      assert.ok(pages.length < 100, 'paging never ends');
      pages.push(desk.list(agent, { ...query, after: pages.at(-1).next }));
    }
    return pages;
  }

  return { ...desk, clock, add, walk };
}

module.exports = { AGENT, MORNING, SECRET, ids, openDesk };
