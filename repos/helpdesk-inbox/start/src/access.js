'use strict';

/** An agent is `{ name, teams, admin }`. */
function canSee(agent, ticket) {
  if (!ticket.confidential || agent.admin) return true;
  return agent.teams.includes(ticket.team) || ticket.assignee === agent.name;
}

module.exports = { canSee };
