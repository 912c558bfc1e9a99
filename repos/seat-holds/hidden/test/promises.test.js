const assert = require("node:assert/strict");
const { test } = require("node:test");
const { BoxOffice } = require("../dist");

const MINUTE = 60_000;
const PRICES = { stalls: 3000, circle: 1800 };
const SHOW = "gala";

function open(seats = "oooooo", plan = [{ name: "A", band: "stalls", seats }]) {
  const clock = { time: 0, now: () => clock.time };
  const office = new BoxOffice(plan, clock);
  office.putOnSale(SHOW, PRICES);
  return {
    office,
    clock,
    hold: (customer, numbers, channel) => office.holdSeats(SHOW, customer, inRow(numbers), channel).id,
    wait: (customer, size) => office.joinWaitlist(SHOW, customer, "stalls", size),
    row: () => office.seatMap(SHOW).A,
    offers: () =>
      office
        .notices()
        .filter((notice) => notice.kind === "offer")
        .map(({ customer, seats, at, expiresAt }) => [customer, seats.join(" "), at / MINUTE, expiresAt / MINUTE]),
  };
}

function inRow(numbers) {
  return numbers.map((number) => `A${number}`);
}

test("seats are offered at once, however they come free", () => {
  const ways = {
    released: ({ office, hold }) => office.release.bind(office, hold("ada", [1, 2])),
    returned: ({ office, hold }) => office.returnTickets.bind(office, office.approve(office.pay(hold("ada", [1, 2])).id)),
    unblocked: ({ office }) => {
      office.block(SHOW, ["A1", "A2"]);
      return () => office.unblock(SHOW, ["A1", "A2"]);
    },
    expired: ({ hold }) => {
      hold("ada", [1, 2]);
      return () => {};
    },
  };
  for (const [way, take] of Object.entries(ways)) {
    const house = open("oo");
    const free = take(house);
    house.wait("ben", 2);
    const minute = way === "expired" ? 10 : 3;
    house.clock.time = minute * MINUTE;
    free();
    assert.deepEqual(house.offers(), [["ben", "A1 A2", minute, minute + 15]], way);
  }
});

test("a party that does not fit keeps its place", () => {
  const { office, hold, wait, offers } = open();
  const [left, right] = [hold("ada", [1, 2, 3]), hold("abe", [4, 5, 6])];
  wait("ben", 4);
  wait("cy", 2);
  wait("di", 1);
  wait("ed", 1);
  office.release(left);
  assert.deepEqual(offers(), [["cy", "A2 A3", 0, 15], ["di", "A1", 0, 15]]);
  assert.deepEqual(office.waiting(SHOW), ["ben", "ed"]);
  office.release(right);
  assert.deepEqual(office.waiting(SHOW), ["ben"]);
});

test("an offer that lapses passes down the list while nobody calls", () => {
  const { clock, hold, wait, offers, row } = open("oo");
  hold("ada", [1, 2]);
  for (const customer of ["ben", "cy", "di"]) wait(customer, 2);
  clock.time = 50 * MINUTE;
  assert.deepEqual(offers(), [["ben", "A1 A2", 10, 25], ["cy", "A1 A2", 25, 40], ["di", "A1 A2", 40, 55]]);
  assert.equal(row(), "hh");
});

test("seats that a customer keeps in an exchange are offered to nobody", () => {
  const { office, hold, wait, offers, row } = open("oooo");
  hold("abe", [4], "agent");
  const id = hold("ada", [1, 2]);
  wait("ben", 2);
  for (const numbers of [[2, 3], [1, 2], [2, 1], [2, 3]]) {
    assert.deepEqual(office.exchange(id, inRow(numbers)).seats, inRow(numbers));
  }
  assert.deepEqual([offers(), row(), office.waiting(SHOW)], [[], "ohhh", ["ben"]]);
});

test("a seat that a customer moves to is offered to nobody", () => {
  const { office, hold, wait, offers, row } = open("ooo");
  const id = hold("ada", [1, 2]);
  wait("ben", 3);
  office.exchange(id, ["A3"]);
  assert.deepEqual([offers(), row()], [[], "ooh"]);
});

test("seats that an exchange gives up are offered at once", () => {
  const { office, clock, hold, wait, offers, row } = open("oooo");
  const id = hold("ada", [2, 3]);
  wait("ben", 2);
  clock.time = 4 * MINUTE;
  assert.equal(office.exchange(id, ["A3", "A4"]).expiresAt, 10 * MINUTE);
  assert.deepEqual(offers(), [["ben", "A1 A2", 4, 19]]);
  clock.time = 10 * MINUTE;
  assert.equal(row(), "hhoo");
});

test("a hold that is refused changes nothing", () => {
  const { hold, row } = open("oooooooooo");
  hold("ada", [10]);
  assert.throws(() => hold("ben", [9, 10]), { code: "seat_taken" });
  assert.throws(() => hold("ben", [1, 2, 3, 4, 5, 6, 7, 8, 9]), { code: "bad_request" });
  assert.equal(row(), "oooooooooh");
});

test("an exchange that is refused changes nothing", () => {
  const { office, hold, wait, offers, row } = open("oooooooooo");
  const id = hold("ada", [1, 2, 3, 4, 5, 6, 7, 8]);
  hold("abe", [10]);
  wait("ben", 2);
  assert.throws(() => office.exchange(id, ["A9", "A10"]), { code: "seat_taken" });
  assert.throws(() => office.exchange(id, []), { code: "bad_request" });
  assert.throws(() => office.exchange(id, inRow([1, 2, 3, 4, 5, 6, 7, 8, 9])), { code: "bad_request" });
  office.pay(id);
  assert.throws(() => office.exchange(id, ["A9"]), { code: "payment_under_way" });
  assert.deepEqual([offers(), row(), office.inspect(id).seats.length], [[], "hhhhhhhhoh", 8]);
});

test("a hold that outlives its deadline in a payment ends at the decline", () => {
  const { office, clock, hold, wait } = open("oo");
  const id = hold("ada", [1, 2]);
  wait("ben", 2);
  clock.time = 9 * MINUTE;
  const payment = office.pay(id);
  clock.time = 13 * MINUTE;
  office.decline(payment.id);
  clock.time = 27 * MINUTE;
  const notices = office.notices();
  assert.deepEqual(notices.map(({ kind, at }) => [kind, at / MINUTE]).sort(), [["expired", 13], ["offer", 13]]);
  assert.equal(notices.find(({ kind }) => kind === "offer").expiresAt, 28 * MINUTE);
});

test("a payment with no answer frees the seats when its own time is up", () => {
  const { office, clock, hold, wait, offers } = open("oo");
  const id = hold("ada", [1, 2]);
  wait("ben", 2);
  wait("cy", 2);
  clock.time = 8 * MINUTE;
  const payment = office.pay(id);
  clock.time = 30 * MINUTE;
  assert.equal(office.approve(payment.id), undefined);
  assert.deepEqual(offers(), [["ben", "A1 A2", 13, 28], ["cy", "A1 A2", 28, 43]]);
});

test("after an early decline the hold keeps its old deadline", () => {
  const { office, clock, hold } = open();
  const id = hold("ada", [1]);
  office.decline(office.pay(id).id);
  clock.time = 10 * MINUTE - 1;
  assert.equal(office.inspect(id).status, "open");
  clock.time += 1;
  assert.equal(office.inspect(id).status, "expired");
});

function generator(seed) {
  return (limit) => {
    seed = (Math.imul(seed, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((seed / 2 ** 32) * limit);
  };
}

test("in a rush every hold ends on time, and equal deadlines go in order", () => {
  for (let seed = 1; seed <= 20; seed++) {
    const below = generator(seed);
    const { office, clock, hold } = open("o".repeat(60));
    let live = [];
    for (let number = 1; number <= 60; number++) {
      clock.time += below(3) * 1000;
      live.push(office.inspect(hold("ada", [number], ["web", "phone", "agent"][below(3)])));
    }
    for (let count = 0; count < 25; count++) {
      office.release(live.splice(below(live.length), 1)[0].id);
    }
    live.sort((a, b) => a.expiresAt - b.expiresAt);
    while (live.length > 0) {
      clock.time = live[0].expiresAt;
      const due = live.filter((one) => one.expiresAt === clock.time);
      live = live.slice(due.length);
      assert.deepEqual(office.notices().map((notice) => notice.hold), due.map((one) => one.id), `seed ${seed}`);
    }
  }
});

const PLAN = [
  { name: "A", band: "stalls", seats: "ooo ooooooo" },
  { name: "B", band: "stalls", seats: "oooooooo" },
  { name: "C", band: "circle", seats: "oooo ooo" },
];
const SEATS = PLAN.flatMap(({ name, seats }) => [...seats.replaceAll(" ", "")].map((_, index) => `${name}${index + 1}`));
const MINUTES = { web: 10, phone: 30, agent: 120, offer: 15 };

function refuse(code) {
  throw Object.assign(new Error(code), { code });
}

/** The README for one performance, with no index and no queue. */
class Model {
  now = 0;
  serial = 0;
  holds = [];
  payments = [];
  parties = [];
  notices = [];

  state(seat) {
    const hold = this.holds.find((one) => ["open", "paying", "sold"].includes(one.status) && one.seats.includes(seat));
    return hold ? (hold.status === "sold" ? "x" : "h") : "o";
  }

  map() {
    const draw = ({ name, seats }, number = 0) => seats.replace(/o/g, () => this.state(`${name}${++number}`));
    return Object.fromEntries(PLAN.map((row) => [row.name, draw(row)]));
  }

  best(band, size) {
    const map = this.map();
    for (const { name } of PLAN.filter((row) => row.band === band)) {
      const text = map[name];
      const places = [];
      for (let at = 0; at < text.length; at++) {
        if (!text.startsWith("o".repeat(size), at)) continue;
        const first = text.slice(0, at).replaceAll(" ", "").length + 1;
        const strands = /(^|[^o])o$/.test(text.slice(0, at)) || /^o($|[^o])/.test(text.slice(at + size));
        const offCentre = Math.abs(2 * first + size - 2 - text.replaceAll(" ", "").length);
        places.push({ first, cost: 10_000 * strands + 100 * offCentre + first });
      }
      const [place] = places.sort((a, b) => a.cost - b.cost);
      if (place) return Array.from({ length: size }, (_, index) => `${name}${place.first + index}`);
    }
  }

  place(customer, kind, seats) {
    if (seats.some((seat) => this.state(seat) !== "o")) refuse("seat_taken");
    const expiresAt = this.now + MINUTES[kind] * MINUTE;
    const hold = { id: `H${this.holds.length + 1}`, customer, kind, seats, status: "open", expiresAt, set: this.serial++ };
    this.holds.push(hold);
    return hold;
  }

  serve() {
    this.parties = this.parties.filter(({ customer, band, size }) => {
      const seats = this.best(band, size);
      if (!seats) return true;
      const { id, expiresAt } = this.place(customer, "offer", seats);
      this.notices.push({ kind: "offer", customer, at: this.now, hold: id, seats, expiresAt });
      return false;
    });
  }

  requireOpen(hold) {
    if (hold.status !== "open") refuse(hold.status === "paying" ? "payment_under_way" : "hold_ended");
  }

  expire(hold) {
    hold.status = "expired";
    this.notices.push({ kind: "expired", customer: hold.customer, at: this.now, hold: hold.id });
  }

  decline(payment) {
    if (payment.status !== "open") return;
    payment.status = "declined";
    Object.assign(payment.hold, { status: "open", set: this.serial++ });
    if (payment.hold.expiresAt <= this.now) this.expire(payment.hold);
  }

  advance(time) {
    for (;;) {
      const due = [...this.holds, ...this.payments].filter((one) => one.status === "open" && one.expiresAt <= time);
      const [next] = due.sort((a, b) => a.expiresAt - b.expiresAt || a.set - b.set);
      if (!next) break;
      this.now = next.expiresAt;
      if (next.hold) this.decline(next);
      else this.expire(next);
      this.serve();
    }
    this.now = time;
  }
}

/** One call, as a pair of functions: for the box office, and for the model. */
function randomCall(office, model, below, customer) {
  const pick = (list) => list[below(list.length)];
  const [band, size, channel] = [pick(["stalls", "stalls", "circle"]), 1 + below(4), pick(["web", "web", "phone", "agent"])];
  const hold = pick(below(8) ? model.holds.filter((one) => one.status === "open") : model.holds);
  const payment = pick(model.payments.slice(-3));
  const sale = pick(model.payments.filter((one) => one.order && one.hold.seats.length > 0));
  const choice = below(20);
  if (choice < 4 && hold) {
    const from = Math.max(0, SEATS.indexOf(hold.seats[0]) + below(5) - 2);
    const seats = SEATS.slice(Math.min(from, SEATS.length - 1), from + 1 + below(3));
    return [() => office.exchange(hold.id, seats), () => {
      model.requireOpen(hold);
      if (seats.some((seat) => !hold.seats.includes(seat) && model.state(seat) !== "o")) refuse("seat_taken");
      hold.seats = seats;
    }];
  }
  if (choice < 6 && hold) {
    return [() => office.release(hold.id), () => {
      model.requireOpen(hold);
      hold.status = "released";
    }];
  }
  if (choice < 7 && hold) {
    return [() => office.extend(hold.id), () => {
      model.requireOpen(hold);
      if (hold.extended || hold.kind === "offer") refuse("cannot_extend");
      Object.assign(hold, { extended: true, expiresAt: hold.expiresAt + 5 * MINUTE, set: model.serial++ });
    }];
  }
  if (choice < 10 && hold) {
    return [() => office.pay(hold.id), () => {
      model.requireOpen(hold);
      hold.status = "paying";
      const id = `P${model.payments.length + 1}`;
      model.payments.push({ id, hold, status: "open", expiresAt: model.now + 5 * MINUTE, set: model.serial++ });
    }];
  }
  if (choice < 11 && payment) return [() => office.decline(payment.id), () => model.decline(payment)];
  if (choice < 12 && payment) {
    return [() => office.approve(payment.id), () => {
      if (payment.status !== "open") return;
      payment.order = `O${model.payments.filter((one) => one.order).length + 1}`;
      payment.status = payment.hold.status = "sold";
    }];
  }
  if (choice < 13 && sale) {
    const seats = sale.hold.seats.slice(0, size);
    return [() => office.returnTickets(sale.order, seats), () => (sale.hold.seats = sale.hold.seats.slice(size))];
  }
  if (choice < 16) {
    return [() => office.joinWaitlist(SHOW, customer, band, size), () => model.parties.push({ customer, band, size })];
  }
  return [
    () => office.holdBest(SHOW, customer, band, size, channel),
    () => model.place(customer, channel, model.best(band, size) ?? refuse("no_room")),
  ];
}

function refusalOf(call) {
  try {
    call();
  } catch (error) {
    if (!error.code) throw error;
    return error.code;
  }
}

test("random days of trading agree with a plain model", () => {
  const byHold = (a, b) => `${a.kind}${a.hold}`.localeCompare(`${b.kind}${b.hold}`);
  for (let seed = 1; seed <= 15; seed++) {
    const below = generator(seed);
    const { office, clock } = open(null, PLAN);
    const model = new Model();
    for (let step = 0; step < 120; step++) {
      const where = `seed ${seed}, step ${step}`;
      // The odd millisecond keeps the deadlines that different calls set apart.
      clock.time += 1 + 1000 * below(below(15) ? 150 : 2400);
      model.advance(clock.time);
      const [real, modelled] = randomCall(office, model, below, `c${step}`);
      assert.equal(refusalOf(real), refusalOf(modelled), where);
      model.serve();
      if (below(3) > 0) continue;
      assert.deepEqual(office.seatMap(SHOW), model.map(), where);
      assert.deepEqual(office.waiting(SHOW), model.parties.map((party) => party.customer), where);
      const notices = office.notices().filter(({ kind }) => kind === "offer" || kind === "expired");
      assert.deepEqual(notices.sort(byHold), model.notices.splice(0).sort(byHold), where);
      const together = (band) => [8, 7, 6, 5, 4, 3, 2, 1].find((size) => model.best(band, size)) ?? 0;
      assert.deepEqual(office.availability(SHOW).map((band) => band.together), ["stalls", "circle"].map(together), where);
    }
  }
});
