import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fingerprint } from "../../test/support/fingerprint.ts";
import { PAGE } from "../../test/support/github-server.ts";
import { writeFiles } from "../support/scratch-project.ts";
import { command } from "./commands.ts";

export const TESTS = {
  // Each argument is a job's name, or the path of its file.
  "test/made.sh": 'for name; do name=$(basename "$name" .txt); grep -qx "good $name" "out/$name.txt" || exit 1; done\n',
  "test/kept.sh": "grep -qx kept kept.txt\n",
};

const FILES = {
  ...TESTS,
  ".goal/config.yaml": "checks:\n  test: sh test/kept.sh\n",
  ".gitignore": "*.log\n",
  "README.md": "# Sample\n",
  "kept.txt": "kept\n",
  "out/README.md": "What goals make.\n",
};

/** Every piece of the user's uncommitted work has this text, so that an audit can look for it. */
export const PRIVATE_TEXT = "Uncommitted work";

export const CALLERS = [1, 2, 3, 4, 5, 6].map((number) => `src/use${number}.js`);
export const callerText = (index, isMended) =>
  `export const get = (key${index}) => load(${isMended ? `{ id: key${index} }` : `key${index}`});\n`;
export const LINT = "sh test/lint.sh";

// A rule needs findings with a code. A real linter would cost more time than all the rest of the goal.
const LINTER = `result='{"ruleId":"bare-key","level":"error","message":{"text":"Pass an object."},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"&"},"region":{"startLine":1}}}]}'
results=$(grep -l 'load(key' src/*.js | sed "s|.*|$result|" | paste -sd,)
echo '{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"lint"}},"results":['"$results"']}]}' > lint.sarif
test -z "$results"
`;

export const LIBRARY = "export const sum = (a, b) => a + b;\nexport const isAdult = (age) => age >= 18;\n";
export const testText = (name, assertions) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport * as lib from "../lib.js";\n\ntest("${name}", () => {\n${assertions.map((each) => `  assert.ok(${each});\n`).join("")}});\n`;
export const manifestText = (...names) =>
  `${JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, "1"])) }, null, 2)}\n`;

/** A type's projects are shared by all goals, or else replaced after `lifetime` goals, so that their caches start empty. */
const TYPES = {
  plain: { count: 4 },
  hosted: { count: 1 },
  applied: {
    lifetime: 1,
    files: { "first.txt": "one\ntwo\n", "gone/file": "old\n", "to-folder": "old\n", "last.txt": "one\ntwo\n" },
  },
  linted: {
    lifetime: 400,
    files: {
      ...Object.fromEntries(CALLERS.map((path, index) => [path, callerText(index, false)])),
      "test/lint.sh": LINTER,
      ".gitignore": "*.log\n*.sarif\n",
      ".goal/config.yaml": `${FILES[".goal/config.yaml"]}  lint: { command: ${LINT}, report: lint.sarif }\n`,
    },
  },
  tested: {
    lifetime: 400,
    files: {
      "package.json": '{ "type": "module" }\n',
      "lib.js": LIBRARY,
      "test/sum.test.js": testText("sums", ["lib.sum(2, 3) === 5"]),
      ".goal/config.yaml": "checks:\n  test: node --test\n",
    },
  },
  dependent: { lifetime: 200, isTrusted: true, files: { "package.json": manifestText("one") } },
};

/** Makes each project when a job first needs it. */
export function createProjects(root, { pick }) {
  const all = new Map();
  function findProject(type, job) {
    const { count, lifetime } = TYPES[type];
    const number = count ? pick(`project ${job.name}`, [...Array(count).keys()]) : Math.floor(job.number / lifetime);
    const folder = join(root, `${type}-${number}`);
    if (!all.has(folder)) all.set(folder, makeProject(folder, type, type !== "plain" || number % 2 === 1));
    return all.get(folder);
  }
  return { findProject, list: () => [...all.values()] };
}

/** With `isDirty` it has a stash, and staged, changed, untracked and ignored files. */
function makeProject(folder, type, isDirty) {
  const git = (...args) => execFileSync("git", args, { cwd: folder, encoding: "utf8", stdio: "pipe" }).trim();
  writeFiles(folder, { ...FILES, ...TYPES[type].files });
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");
  if (type === "hosted") {
    git("remote", "add", "origin", `${PAGE}.git`);
    git("push", "--quiet", "--set-upstream", "origin", "main");
  }

  if (isDirty) {
    const text = (state) => `${PRIVATE_TEXT}, ${state}.\n`;
    writeFiles(folder, { "README.md": text("stashed") });
    git("stash", "--quiet");
    writeFiles(folder, { "README.md": text("staged") });
    git("add", "README.md");
    writeFiles(folder, { "README.md": text("changed"), "untracked.txt": text("new"), "ignored.log": text("ignored") });
  }
  const ready = TYPES[type].isTrusted && command("-C", folder, "trust");
  return { folder, git, ready, atStart: fingerprint(folder) };
}
