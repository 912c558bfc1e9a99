'use strict';

class BadRequest extends Error {
  constructor(message) {
    super(message);
    this.name = 'BadRequest';
    this.status = 400;
  }
}

class NotFound extends Error {
  constructor(id) {
    super(`no ticket ${id}`);
    this.name = 'NotFound';
    this.status = 404;
  }
}

module.exports = { BadRequest, NotFound };
