// A reporter for Node's test runner that prints nothing and leaves a line for each result in $GOAL_REPORTS.
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Transform } from "node:stream";

const MAX_STDERR_LENGTH = 20_000;

// A test can start another test runner. Only the outermost runner's results belong to the project.
const isOutermost = process.env.GOAL_REPORTS && process.execArgv.includes("--test") && !process.env.GOAL_NODE_TESTS;
if (isOutermost) process.env.GOAL_NODE_TESTS = "1";

const open = [];
const printed = new Map();

function write(text) {
  if (isOutermost) appendFileSync(join(process.env.GOAL_REPORTS, `node-test-${process.pid}`), text);
}

function entryFor(type, { name, nesting, file, skip, todo, details }) {
  const isFile = nesting === 0 && resolve(name) === file;
  const kind = isFile ? "file" : details?.type === "suite" ? "suite" : "test";
  const isSkipped = [skip, todo].some((reason) => reason !== undefined && reason !== false);
  const status = isSkipped ? "skip" : type === "test:pass" ? "pass" : "fail";

  const error = details?.error;
  const cause = error?.cause ?? error;
  const isPassedOn = kind !== "test" && error?.failureType === "subtestsFailed";
  const message = isPassedOn ? "" : (isFile && printed.get(file)) || String(cause?.message ?? cause ?? "");
  return { kind, names: isFile ? [] : [...open.slice(0, nesting), name], file: file ?? null, status, message };
}

write("");

export default new Transform({
  writableObjectMode: true,
  transform({ type, data }, _, done) {
    if (type === "test:start") open[data.nesting] = data.name;
    if (type === "test:pass" || type === "test:fail") write(`${JSON.stringify(entryFor(type, data))}\n`);
    if (type === "test:stderr") {
      const file = resolve(data.file);
      printed.set(file, `${printed.get(file) ?? ""}${data.message}\n`.slice(-MAX_STDERR_LENGTH));
    }
    done();
  },
});
