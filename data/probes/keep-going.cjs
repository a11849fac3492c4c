// Loaded into every Node process when a failed check runs again to get past its first failure. A linter or a test
// runner then leaves its failure in $GOAL_REPORTS and exits with 0, so that the script goes on to its next step.
const { spawnSync } = require("node:child_process");
const { openSync, writeFileSync } = require("node:fs");
const { basename, join, relative } = require("node:path");
const { isMainThread } = require("node:worker_threads");

const { env } = process;
const [, script = "", ...words] = process.argv;

/** The name of the tool in this process. Undefined for anything else, such as a package manager or a build. */
function findTool() {
  if (process.execArgv.includes("--test")) return "node --test";

  const program = basename(script).replace(/\.[cm]?js$/, "");
  const inPackage = /.*node_modules\/(?:@[^/]+\/)?([^/]+)\//.exec(script)?.[1];
  const tools = new RegExp(`^(${env.GOAL_KEEP_GOING_TOOLS})$`);
  if (inPackage) return [program, inPackage].find((name) => tools.test(name));

  const path = relative(process.cwd(), script);
  return script && !path.startsWith("..") && new RegExp(env.GOAL_KEEP_GOING_SCRIPTS).test(path)
    ? `node ${path}`
    : undefined;
}

// A worker of another program is no step of the script.
const isWorker = !isMainThread || env.NODE_TEST_CONTEXT || process.send;
const tool = env.GOAL_KEEP_GOING_TOOLS && !isWorker && findTool();
if (tool) {
  // The processes that the tool and its tests start keep their exit codes.
  delete env.GOAL_KEEP_GOING_TOOLS;

  const stem = join(env.GOAL_REPORTS, `step-${process.pid}`);
  const stdio = ["inherit", openSync(`${stem}.out`, "w"), openSync(`${stem}.err`, "w")];
  const { status } = spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], { stdio });
  if (status !== 0) writeFileSync(`${stem}.failed`, [tool, ...words].join(" "));

  spawnSync("cat", [`${stem}.out`], { stdio: ["ignore", 1, "ignore"] });
  spawnSync("cat", [`${stem}.err`], { stdio: ["ignore", 2, "ignore"] });
  process.exit(0);
}
