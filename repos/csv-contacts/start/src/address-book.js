'use strict';

class AddressBook {
  #contacts = new Map();

  find(email) {
    const contact = this.#contacts.get(email);
    return contact ? { ...contact } : null;
  }

  save({ email, name = '', company = '', notes = '' }) {
    this.#contacts.set(email, { email, name, company, notes });
  }

  all() {
    return [...this.#contacts.values()].map((contact) => ({ ...contact }));
  }
}

module.exports = { AddressBook };
