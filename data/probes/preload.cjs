// Loaded into every Node process of a check. When the process is a tool that goald reads, this records where it
// runs and has it leave its results in $GOAL_REPORTS. It also makes a test runner go on after a failure. It does not change
// whether the tool passes.
const { spawnSync } = require("node:child_process");
const { existsSync, openSync, readFileSync, realpathSync, writeFileSync, writeSync } = require("node:fs");
const { basename, join } = require("node:path");

const ALIASES = { "vue-tsc": "tsc", tsgo: "tsc", "react-scripts": "jest", _mocha: "mocha" };

const { env } = process;
const [, script = "", ...words] = process.argv;
const has = (flag) => words.some((word) => flag.test(word));

/**
 * For each tool, returns a function that sets up recording to files with a given path prefix. Undefined leaves the tool
 * alone.
 */
const TOOLS = {
  tsc: () => (stem) => recordOutput(stem, []),

  biome() {
    if (!has(/^(check|lint|ci|format)$/) || has(/^--reporter/)) return undefined;
    const flags = ["--max-diagnostics=9999", "--colors=off"].filter((flag) => !has(new RegExp(flag.split("=")[0])));
    return (stem) => recordOutput(stem, flags);
  },

  eslint() {
    if (has(/^(-f|--format|-o|--output-file|--print-config|-v|--version)(=|$)/)) return undefined;
    return (stem) => {
      env.GOAL_ESLINT_REPORT = `${stem}.out`;
      addFlags(["--format", join(__dirname, "eslint-formatter.cjs")]);
    };
  },

  vitest() {
    if (has(/^(--outputFile|bench$|list$)/)) return undefined;
    const usual = has(/^--reporter/) ? [] : ["--reporter=default"];
    return (stem) => {
      removeFlags(/^--bail(=|$)/);
      addFlags([
        ...usual,
        ...(vitestHasBail() ? ["--bail=0"] : []),
        "--reporter=json",
        `--outputFile.json=${stem}.out`,
      ]);
    };
  },

  jest() {
    if (has(/^--(outputFile|json|listTests)/) || (script.includes("react-scripts") && words[0] !== "test")) return;
    return (stem) => {
      restoreArgumentsAfterStart();
      removeFlags(/^(-b|--bail)(=|$)/);
      addFlags(["--bail=0", "--json", `--outputFile=${stem}.out`]);
    };
  },

  // mocha may start itself again to pass flags to Node, so the path prefix is handed on in a variable.
  mocha: () => (stem) => {
    env.GOAL_MOCHA_STEM = stem;
  },

  ava: () => (stem) => {
    removeFlags(/^--fail-fast(=|$)/);
    addFlags(["--no-fail-fast"]);
    copyOutput(stem);
  },

  tape: () => copyOutput,
};

/** Versions before 0.31 refuse the flag. */
function vitestHasBail() {
  const manifest = realpathSync(script).replace(/(?<=\/node_modules\/vitest\/).*$/, "package.json");
  return !existsSync(manifest) || !/"version": "0\.([12]?\d|30)\./.test(readFileSync(manifest, "utf8"));
}

/** Jest reads its flags as it starts. It may then run tests in this process, and those may parse `process.argv` too. */
function restoreArgumentsAfterStart() {
  const original = [...process.argv];
  const timer = setInterval(() => {
    if (!process.mainModule) return;
    process.argv = original;
    clearInterval(timer);
  }, 1).unref();
}

/** Also removes a number or a boolean that follows the flag as its value. */
function removeFlags(flag) {
  const isValue = (word, index) => /^(\d+|true|false)$/.test(word) && flag.test(process.argv[index - 1] ?? "");
  process.argv = process.argv.filter((word, index) => !flag.test(word) && !isValue(word, index));
}

/** Copies standard output to a file, so that it can be read apart from that of other tools and packages. */
function copyOutput(stem) {
  const file = openSync(`${stem}.out`, "a");
  const { write } = process.stdout;
  process.stdout.write = function (chunk, ...rest) {
    writeSync(file, chunk);
    return write.call(this, chunk, ...rest);
  };
}

function addFlags(flags) {
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...flags);
}

/** Runs the tool as a child process, because the output of a native program bypasses `process.stdout`. */
function recordOutput(stem, flags) {
  addFlags(flags);
  const [out, err] = [`${stem}.out`, `${stem}.err`];
  const stdio = ["inherit", openSync(out, "w"), openSync(err, "w")];
  const { status, signal } = spawnSync(process.execPath, [...process.execArgv, ...process.argv.slice(1)], { stdio });

  spawnSync("cat", [out], { stdio: ["ignore", 1, "ignore"] });
  spawnSync("cat", [err], { stdio: ["ignore", 2, "ignore"] });
  if (signal) process.kill(process.pid, signal);
  process.exit(status ?? 1);
}

/** Reserves a numbered path prefix. Packages can be checked in parallel, so the file is created exclusively. */
function claimStem(tool) {
  for (let count = 1; ; count++) {
    const stem = join(env.GOAL_REPORTS, `${tool}-${count}`);
    try {
      writeFileSync(`${stem}.start`, JSON.stringify({ folder: `${process.cwd()}/`, words }), { flag: "wx" });
      return stem;
    } catch (error) {
      if (error.code !== "EEXIST") return undefined;
    }
  }
}

const name = basename(script).replace(/\.[cm]?js$/, "");
// pnpm and Yarn start a program by its real path, which may end in a name such as cli.js.
const tool = /node_modules\/(mocha|ava|tape|vitest)\/(?!node_modules)/.exec(script)?.[1] ?? ALIASES[name] ?? name;

// Tools that another tool or a test starts are not recorded.
const isNested = env.GOAL_PROBED || env.NODE_TEST_CONTEXT;
if (env.GOAL_REPORTS && env[`GOAL_PROBE_${String(tool).toUpperCase()}`] && !isNested) {
  env.GOAL_PROBED = "1";
  const record = TOOLS[tool]?.();
  const stem = record && claimStem(tool);
  if (stem) record(stem);
}

if (tool === "mocha" && env.GOAL_MOCHA_STEM) {
  removeFlags(/^(-b|--bail)(=|$)/);
  copyOutput(env.GOAL_MOCHA_STEM);
  require("./mocha.cjs")(script, `${env.GOAL_MOCHA_STEM}.json`, () => delete env.GOAL_MOCHA_STEM);
}
