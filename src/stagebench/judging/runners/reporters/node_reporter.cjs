// Runs node:test inside the sandbox: node_reporter.cjs TOKEN_FILE REPORT_FILE [TEST_FILE...]
// Each test file gets a process of its own, into which this file is loaded first as a guard.
"use strict";
const fs = require("node:fs");
const path = require("node:path");

function guard() {
  delete process.env.NODE_OPTIONS;
  for (const name of ["node:assert", "node:assert/strict", "node:test"]) Object.freeze(require(name));
}

async function report(tokenFile, reportFile, ...named) {
  const token = fs.readFileSync(tokenFile, "utf8");
  fs.unlinkSync(tokenFile);
  const isTest = (file) => /(^|\/)test\/.*\.[cm]?js$|((^|[/._-])test|(^|\/)test-[^/]*)\.[cm]?js$/.test(file) && !file.split("/").includes("node_modules");
  const within = (folder) => fs.readdirSync(folder, { recursive: true }).map((file) => path.join(folder, file));
  const expand = (name) => (fs.existsSync(name) && fs.statSync(name).isDirectory() ? within(name).filter(isTest).sort() : [name]);
  const files = (named.length ? named : ["."]).flatMap(expand);
  process.env.NODE_OPTIONS = `--require ${__filename}`;

  const tests = [];
  const seen = new Map();
  for (const file of files) {
    const trail = [];
    for await (const { type, data } of require("node:test").run({ files: [path.resolve(file)] })) {
      if (type === "test:start") trail.splice(data.nesting, Infinity, data.name);
      if (type === "test:stdout" || type === "test:stderr") process.stdout.write(data.message.replace(/\n?$/, "\n"));
      if (type !== "test:pass" && type !== "test:fail") continue;
      // A file that declares no test is reported as one passing test with the file's name.
      if (type === "test:pass" && data.name === path.resolve(file)) continue;
      let name = [file, ...trail.slice(0, data.nesting), data.name].join(" > ");
      seen.set(name, (seen.get(name) ?? 0) + 1);
      if (seen.get(name) > 1) name += ` (${seen.get(name)})`;
      const outcome = data.skip || data.todo ? "skipped" : type === "test:pass" ? "passed" : "failed";
      const error = data.details?.error;
      const cause = outcome === "failed" && error?.cause?.name ? [error.cause.name, `${error.cause.message}`.slice(0, 300)] : [];
      tests.push([name, outcome, ...cause]);
      if (outcome === "failed" && error?.failureType !== "subtestsFailed") {
        const words = String(error?.cause?.stack ?? error?.cause ?? error);
        console.log(`FAILED ${name}\n${words.replace(/\n\s+at .*node:.*/g, "")}\n`);
      }
    }
  }
  fs.writeFileSync(reportFile, JSON.stringify({ token, tests }));
  process.exitCode = tests.some(([, outcome]) => outcome === "failed") ? 1 : 0;
}

if (require.main === module) report(...process.argv.slice(2));
else guard();
