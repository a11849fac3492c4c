// Records the results of a mocha process, whichever reporter the project uses, and turns off `bail`.
const { realpathSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");

/** Calls `onStart` when the tests are about to run. They may start mocha themselves, which must not be recorded. */
module.exports = function recordMocha(script, reportFile, onStart) {
  const Mocha = loadMocha(script);
  if (!Mocha?.prototype?.run) return;

  const { run } = Mocha.prototype;
  Mocha.prototype.run = function (...args) {
    Mocha.prototype.run = run;
    onStart();
    this.options.bail = false;
    turnOffBail(this.suite);

    const runner = run.apply(this, args);
    recordResults(runner, reportFile);
    return runner;
  };
};

/** Without the library, goald reads what mocha prints. */
function loadMocha(script) {
  try {
    const library = createRequire(realpathSync(script))("mocha");
    return library.default ?? library;
  } catch {
    return undefined;
  }
}

function turnOffBail(suite) {
  suite.bail(false);
  for (const inner of suite.suites) turnOffBail(inner);
}

function recordResults(runner, reportFile) {
  // A test can fail after it has passed, for example by calling `done` twice. Its last result counts.
  const results = new Map();
  const record = (status) => (test, error) => {
    const names = test.titlePath?.() ?? [test.fullTitle()];
    const message = String(error?.message ?? error ?? "");
    results.set(test, { isTest: test.type === "test", names, file: test.file ?? null, status, message });
  };
  runner.on("pass", record("pass")).on("fail", record("fail")).on("pending", record("skip"));

  let hasEnded = false;
  runner.on("end", () => {
    hasEnded = true;
  });
  process.on("exit", () =>
    writeFileSync(reportFile, JSON.stringify({ hasEnded, total: runner.total, results: [...results.values()] })),
  );
}
