const assert = require("node:assert/strict");
const { test } = require("node:test");
const { BoxOffice } = require("../dist");

const MINUTE = 60_000;
const PLAN = [
  { name: "A", band: "stalls", seats: "oo oooo oo" },
  { name: "B", band: "circle", seats: "oooo" },
];

function open() {
  const clock = { time: 0, now: () => clock.time };
  const office = new BoxOffice(PLAN, clock);
  office.putOnSale("gala", { stalls: 3000, circle: 1800 });
  return { office, clock };
}

test("the best seats are held, paid for and sold", () => {
  const { office } = open();
  const hold = office.holdBest("gala", "ada", "stalls", 2);
  const payment = office.pay(hold.id);
  assert.equal(payment.pence, 6150);
  office.approve(payment.id);
  assert.deepEqual(office.seatMap("gala"), { A: "oo xxoo oo", B: "oooo" });
});

test("a hold ends at its deadline", () => {
  const { office, clock } = open();
  const hold = office.holdSeats("gala", "ada", ["B1", "B2"]);
  assert.deepEqual(office.exchange(hold.id, ["B2", "B3"]).seats, ["B2", "B3"]);
  clock.time = 10 * MINUTE;
  assert.equal(office.seatMap("gala").B, "oooo");
  assert.throws(() => office.pay(hold.id), { code: "hold_ended" });
});

test("returned tickets go to the waiting list", () => {
  const { office } = open();
  const order = office.approve(office.pay(office.holdBest("gala", "ada", "circle", 4).id).id);
  office.joinWaitlist("gala", "ben", "circle", 2);
  assert.equal(office.returnTickets(order, ["B3", "B4"]), 3600);
  assert.deepEqual([office.seatMap("gala").B, office.waiting("gala")], ["xxhh", []]);
});
