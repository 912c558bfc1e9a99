const assert = require("node:assert/strict");
const { test } = require("node:test");
const { Shipper } = require("../dist");

function server(source = {}) {
  const state = { log: "", saved: undefined, time: 0, requests: [] };
  const ports = {
    disk: {
      list: () => [{ path: "/log/app.log", inode: 7, born: 1, size: Buffer.byteLength(state.log) }],
      read: (path, offset, length) => Buffer.from(state.log).subarray(offset, offset + length),
    },
    store: { load: () => state.saved, save: (text) => (state.saved = text) },
    collector: { send: (entries, answer) => state.requests.push({ entries, answer }) },
    clock: { now: () => state.time },
  };
  state.restart = () => {
    state.shipper = new Shipper({ sources: [{ service: "app", paths: ["/log/*.log"], ...source }] }, ports);
  };
  state.run = () => {
    for (let second = 0; second < 5; second++, state.time += 1000) state.shipper.tick();
    const requests = state.requests.splice(0);
    requests.forEach(({ answer }) => answer("accepted"));
    state.shipper.tick();
    return requests.flatMap(({ entries }) => entries.map(({ id, text }) => `${id} ${text}`));
  };
  state.restart();
  return state;
}

test("a stack trace stays with its message, and secrets stay here", () => {
  const app = server({ firstLine: "^[A-Z]" });
  app.log = "ERROR no\r\n  at pay\r\nINFO password=abc\n";
  assert.deepEqual(app.run(), ["7-1.0:0 ERROR no\n  at pay", "7-1.0:20 INFO password=[hidden]"]);
});

test("a new shipper carries on where the last one stopped", () => {
  const app = server({ minLevel: "info" });
  app.log = "INFO café\nDEBUG x\n";
  assert.deepEqual(app.run(), ["7-1.0:0 INFO café"]);
  assert.deepEqual(JSON.parse(app.saved), { format: 2, files: { "7-1": { generation: 0, offset: 19 } } });
  app.restart();
  app.log += "WARN late\n";
  assert.deepEqual(app.run(), ["7-1.0:19 WARN late"]);
});

test("an emptied file is read from its start", () => {
  const app = server();
  app.log = "INFO yesterday\n";
  app.run();
  app.log = "INFO today\n";
  assert.deepEqual(app.run(), ["7-1.1:0 INFO today"]);
});
