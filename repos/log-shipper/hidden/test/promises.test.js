const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Shipper } = require("../dist");

const latin1 = (text) => Buffer.from(text, "latin1");
const textsOf = (entries) => entries.map(({ text }) => text);

/** A server's disk, store and clock, and a collector that answers when it is told to. */
class Server {
  files = [];
  time = 0;
  saved = undefined;
  requests = [];
  accepted = [];

  constructor(limits = {}, source = {}) {
    const sources = [{ service: "app", paths: ["/log/*.log*"], minLevel: "info", ...source }];
    this.options = { sources, batchSize: 4, lingerMs: 100, settleMs: 200, firstRetryMs: 10, ...limits };
    this.log = this.create("/log/app.log");
    this.restart();
  }

  create(path) {
    const file = { path, inode: 7, born: this.files.length + 1, bytes: Buffer.alloc(0), generation: 0 };
    this.files.push(file);
    return file;
  }

  write(data, file = this.log) {
    file.bytes = Buffer.concat([file.bytes, Buffer.from(data)]);
  }

  empty(file = this.log) {
    file.bytes = Buffer.alloc(0);
    file.generation++;
  }

  restart() {
    this.requests = [];
    this.shipper = new Shipper(this.options, {
      disk: {
        list: () => this.files.map(({ path, inode, born, bytes }) => ({ path, inode, born, size: bytes.length })),
        read: (path, offset, length) =>
          Uint8Array.from(this.files.find((file) => file.path === path).bytes.subarray(offset, offset + length)),
      },
      store: { load: () => this.saved, save: (text) => void (this.saved = text) },
      collector: { send: (entries, answer) => void this.requests.push({ entries, answer }) },
      clock: { now: () => this.time },
    });
  }

  tick(ms = 0) {
    this.time += ms;
    this.shipper.tick();
  }

  answer(place, answer) {
    const [request] = this.requests.splice(place, 1);
    if (answer === "accepted") this.accepted.push(...request.entries);
    request.answer(answer);
  }

  get underWay() {
    return this.requests.map(({ entries }) => textsOf(entries));
  }

  /** Accepts everything until the shipper has nothing more to say, and returns it. */
  drain() {
    const before = this.accepted.length;
    for (let quiet = 0; quiet < 20; quiet++) {
      this.tick(1000);
      if (this.requests.length > 0 || this.shipper.backlog > 0) quiet = 0;
      while (this.requests.length > 0) this.answer(0, "accepted");
      assert.ok(this.accepted.length < 5000 && this.time < 1e7, "the shipper never comes to rest");
    }
    return this.accepted.slice(before);
  }

  /** What a new shipper would send if this one were killed now. */
  afterRestart() {
    this.restart();
    return this.drain().map(({ id, text }) => `${id.split(".")[1]} ${text}`);
  }
}

for (const readBytes of [3, 7, 1000]) {
  test(`offsets count the file's own bytes, with reads of ${readBytes}`, () => {
    const server = new Server({ readBytes, lingerMs: 1 });
    const lines = [
      [Buffer.from("\uFEFFhé 😀\r\n"), "hé 😀"],
      [latin1("Ren\xe9e M\xfcller\n"), "Ren\uFFFDe M\uFFFDller"],
      [Buffer.from("was \uFFFD before\n"), "was \uFFFD before"],
      [latin1("cut \xe2\x82\n"), "cut \uFFFD"],
      [latin1("cut \xf0\x9f\x98\r\n"), "cut \uFFFD"],
      [Buffer.from("end\n"), "end"],
    ];
    const expected = lines.map(([bytes, text]) => {
      const id = `7-1.0:${server.log.bytes.length}`;
      server.write(bytes);
      return { id, service: "app", level: "info", text };
    });
    assert.deepEqual(server.drain(), expected);
    assert.deepEqual(server.afterRestart(), []);
  });
}

test("an entry after careless names arrives whole", () => {
  const server = new Server();
  server.write(latin1("Zo\xeb\n"));
  server.drain();
  server.write("next parcel\n");
  assert.deepEqual(server.afterRestart(), ["0:4 next parcel"]);
});

test("an entry that waits for its batch is not passed by one that is filtered out", () => {
  const server = new Server();
  server.write("DEBUG a\nINFO b\nDEBUG c\n\n");
  server.tick();
  assert.deepEqual(JSON.parse(server.saved).files["7-1"], { generation: 0, offset: 8 });
  assert.deepEqual(server.afterRestart(), ["0:8 INFO b"]);
  assert.deepEqual(JSON.parse(server.saved).files["7-1"], { generation: 0, offset: 24 });
});

for (const [place, left] of [
  [0, ["0:4 c", "0:6 d"]],
  [1, ["0:0 a", "0:2 b", "0:4 c", "0:6 d"]],
]) {
  test(`only half ${place + 1} of a split batch is accepted`, () => {
    const server = new Server();
    server.write("a\nb\nc\nd\n");
    server.tick();
    server.answer(0, "too_large");
    server.tick();
    assert.deepEqual(server.underWay, [
      ["a", "b"],
      ["c", "d"],
    ]);
    server.answer(place, "accepted");
    server.tick();
    assert.deepEqual(server.afterRestart(), left);
  });
}

test("a single entry that is too large is given up for good", () => {
  const server = new Server({ batchSize: 2 });
  server.write("a\nb\nDEBUG c\n");
  server.tick();
  server.answer(0, "too_large");
  server.tick();
  server.answer(0, "too_large");
  server.answer(0, "accepted");
  server.tick();
  assert.deepEqual(server.shipper.counts("app"), { read: 3, filtered: 1, accepted: 1, givenUp: 1 });
  assert.deepEqual(server.afterRestart(), []);
});

for (const [state, yesterday] of [
  ["under way", "INFO one\nINFO two\nINFO three\nINFO four\nINFO five\n"],
  ["waiting for a batch", "INFO a long line of yesterday\nINFO b\n"],
  ["unfinished", "INFO a long line of yesterday\n  at th"],
  ["unfinished and filtered out", "DEBUG a long line of yesterday\n  at th"],
]) {
  test(`a file is emptied while its last entries are ${state}`, () => {
    const server = new Server({}, { firstLine: "^[A-Z]" });
    server.write(yesterday);
    server.tick();
    server.empty();
    server.write("INFO new\n");
    server.tick();
    const kept = yesterday.startsWith("DEBUG") ? [] : yesterday.trimEnd().split(/\n(?=I)/);
    assert.deepEqual(textsOf(server.drain()), [...kept, "INFO new"]);
    server.write("INFO later\n");
    assert.deepEqual(server.afterRestart(), ["1:9 INFO later"]);
  });
}

test("yesterday's unanswered entries do not stand in for today's position", () => {
  const server = new Server({ batchSize: 1 });
  server.write("DEBUG yesterday\nold\n");
  server.tick();
  server.empty();
  server.write("a\nb\n");
  server.tick();
  server.answer(1, "accepted");
  server.tick();
  assert.deepEqual(server.afterRestart(), ["1:2 b"]);
});

test("what was read of a removed file is still sent, and the file is forgotten", () => {
  const server = new Server();
  server.write("a\nb");
  server.tick();
  server.files = [];
  assert.deepEqual(textsOf(server.drain()), ["a", "b"]);
  assert.deepEqual(JSON.parse(server.saved).files, {});
});

test("positions that were saved by the last release still load", () => {
  const server = new Server();
  server.write("a\nb\n");
  server.saved = JSON.stringify({ format: 2, files: { "7-1": { generation: 3, offset: 2 } } });
  assert.deepEqual(server.afterRestart(), ["3:2 b"]);
});

test("a file that has left the patterns is forgotten", () => {
  const server = new Server();
  server.write("a\nb\n");
  server.drain();
  server.restart();
  server.log.path = "/attic/app.log";
  server.tick();
  server.log.path = "/log/app.log";
  assert.deepEqual(textsOf(server.drain()), ["a", "b"]);
});

test("the store is written only when a position has changed", () => {
  const server = new Server();
  server.write("a\n");
  server.drain();
  server.saved = "untouched";
  server.tick(1000);
  assert.equal(server.saved, "untouched");
});

test("a batch goes when it is full, or when its first entry has lingered", () => {
  const server = new Server({ batchSize: 2 });
  server.tick(5000);
  server.write("a\nb\nc\n");
  server.tick();
  server.tick(99);
  assert.deepEqual(server.underWay, [["a", "b"]]);
  server.tick(1);
  assert.deepEqual(server.underWay, [["a", "b"], ["c"]]);
});

test("an entry is complete when its file has been still for long enough", () => {
  const server = new Server({ batchSize: 1 }, { firstLine: "^[A-Z]" });
  server.write("ERROR a\n");
  server.tick(5000);
  server.tick(199);
  server.write("  at b\n");
  server.tick();
  server.tick(199);
  assert.deepEqual(server.underWay, []);
  server.tick(1);
  assert.deepEqual(server.underWay, [["ERROR a\n  at b"]]);
});

test("a busy collector is tried again after a longer wait each time", () => {
  const server = new Server({ batchSize: 1, longestRetryMs: 30 });
  server.write("a\n");
  server.tick();
  for (const wait of [10, 20, 30]) {
    server.answer(0, "busy");
    server.tick(wait - 1);
    assert.deepEqual(server.underWay, []);
    server.tick(1);
    assert.deepEqual(server.underWay, [["a"]]);
  }
});

test("requests and the backlog are limited", () => {
  const server = new Server({ batchSize: 1, maxInFlight: 2, maxBacklog: 3, readBytes: 2 });
  server.write("a\nb\nc\nd\ne\n");
  for (let tick = 0; tick < 6; tick++) server.tick();
  assert.deepEqual([server.underWay, server.shipper.backlog], [[["a"], ["b"]], 3]);
  assert.deepEqual(textsOf(server.drain()), ["a", "b", "c", "d", "e"]);
});

function generator(seed) {
  return (below) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}

const WORDS = [
  [Buffer.from("plain"), "plain"],
  [Buffer.from("né€😀"), "né€😀"],
  [Buffer.from("\uFFFD"), "\uFFFD"],
  [latin1("Zo\xeb"), "Zo\uFFFD"],
  [latin1("\xe2\x82"), "\uFFFD"],
];

/** The model knows where each entry was written. It is owed until the collector accepts it or turns it away alone. */
function busyDay(seed) {
  const random = generator(seed);
  const limits = { batchSize: 2 + random(5), maxInFlight: 1 + random(4), longestRetryMs: 50 };
  const server = new Server(limits, random(2) ? { firstLine: "^[A-Z]" } : {});
  const joins = "firstLine" in server.options.sources[0];
  const written = new Map();
  const owed = new Set();
  const of = (file) => [...owed].map((id) => written.get(id)).filter((entry) => entry.file === file);

  function write(file) {
    const level = ["INFO", "DEBUG", "ERROR"][random(3)];
    const [bytes, word] = WORDS[random(WORDS.length)];
    const ending = random(2) ? "\n" : "\r\n";
    const trace = joins && random(2);
    const start = file.bytes.length;
    const id = `${file.inode}-${file.born}.${file.generation}:${start}`;
    server.write(Buffer.concat([Buffer.from(`${level} `), bytes, Buffer.from(trace ? `${ending} at x${ending}` : ending)]), file);
    if (level === "DEBUG") return;
    written.set(id, { id, file, generation: file.generation, start, text: `${level} ${word}${trace ? "\n at x" : ""}` });
    owed.add(id);
  }

  function answer() {
    const place = random(server.requests.length);
    const { entries } = server.requests[place];
    const verdict = ["accepted", "accepted", "busy", "too_large"][random(4)];
    for (const { id, text } of entries) {
      assert.equal(text, written.get(id)?.text, `seed ${seed}: ${id}`);
      if (verdict === "accepted" || (verdict === "too_large" && entries.length === 1)) owed.delete(id);
    }
    server.answer(place, verdict);
  }

  for (let step = 0; step < 120; step++) {
    const file = server.files[random(server.files.length)];
    const roll = random(40);
    if (roll < 15) write(file);
    else if (roll < 25) server.tick(random(150));
    else if (roll < 36 && server.requests.length > 0) answer();
    else if (roll === 36 && server.files.length < 3) {
      server.log.path += `.${server.files.length}`;
      server.log = server.create("/log/app.log");
    } else if (roll === 37 && file.bytes.length > 0) {
      server.tick();
      server.empty(file);
      server.tick();
    } else if (roll === 38) {
      server.restart();
      for (const id of owed) {
        if (written.get(id).generation < written.get(id).file.generation) owed.delete(id);
      }
    }
    for (const each of server.files) {
      const saved = JSON.parse(server.saved ?? "{}").files?.[`${each.inode}-${each.born}`];
      const first = of(each).find((entry) => entry.generation === each.generation);
      if (saved) {
        assert.equal(saved.generation, each.generation, `seed ${seed}, step ${step}`);
        assert.ok(saved.offset <= (first?.start ?? each.bytes.length), `seed ${seed}, step ${step}: saved too far`);
      }
    }
  }
  for (const { id, text } of server.drain()) {
    assert.equal(text, written.get(id)?.text, `seed ${seed}: ${id}`);
    owed.delete(id);
  }
  assert.deepEqual([...owed], [], `seed ${seed}: lost`);
  assert.deepEqual(server.afterRestart(), [], `seed ${seed}: repeated`);
}

test("nothing is lost or garbled on random days", () => {
  for (let seed = 1; seed <= 60; seed++) busyDay(seed);
});
