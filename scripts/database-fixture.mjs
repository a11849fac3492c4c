// Writes test/databases/<version>/: a database made by this version, and what its commands print of it.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";

const { default: Database } = await import(process.versions.napi >= 10 ? "better-sqlite3-13" : "better-sqlite3");

const MODEL = `export default { models: [{ name: "sample", complete({ messages, tools }) {
  const call = (name, args) => ({ calls: [{ name, args }] });
  const [{ text }] = messages;
  const offers = (name) => tools.some((tool) => tool.name === name);
  if (offers("submit_learnings")) return call("submit_learnings", { learnings: [{ text: "Greetings go in hello.txt.", tags: ["text"] }] });
  if (offers("submit_review")) return call("submit_review", { approved: true, feedback: "" });
  if (offers("submit_plan")) return call("submit_plan", { subtasks: [{ id: "a", title: "Greet", instructions: "Write it." }] });
  if (messages.length > 1 || (text.includes("slowly") && !text.includes("rejected"))) return { text: "Done." };
  return text.includes("ask first") ? call("run_command", { command: "touch hello.txt" }) : call("write_file", { path: "hello.txt", content: "hello" });
} }] };`;

const UNTIL = ["--until", "test -f hello.txt"];
const HISTORY = [
  ["write a greeting, slowly", ...UNTIL, "--tag", "code"],
  ["write a greeting, slowly", ...UNTIL],
  ["plan a greeting, 你好", ...UNTIL, "--plan", "always", "--key", "planned"],
  ["greet, but ask first", ...UNTIL],
  ["fail on purpose", "--run", "false", "--attempts", "1"],
  ["follow the failure", "--run", "touch later.txt", "--after", "5"],
  ["note", "5", "Try another way."],
  ["greet with a command", "--run", "echo hi > hi.txt"],
  ["revise", "7", "Greet twice.", "--run", "echo hi >> hi.txt"],
  ["make the greeting longer", "--maximize", "wc -c < README.md", "--run", "echo hello >> README.md", "--target", "12"],
  ["apply", "3"],
  ["check"],
  ["learnings", "add", "Итоги считаются в копейках", "--pin"],
  ["cron", "add", "0 3 29 2 *", "greet on leap days", "--run", "touch leap.txt", "--tz", "UTC"],
  ["cron", "pause", "1"],
  ["eval", "run", "../suite"],
  ["daemon", "stop"],
];
const READINGS = [["list"], ["logs", "1"], ["learnings", "--all"], ["cron", "list"], ["cache"], ["eval", "history"]];

const root = mkdtempSync("/tmp/goal-sample-");
const files = {
  "state/model.mjs": MODEL,
  "state/config.yaml": JSON.stringify({
    model: "custom/sample",
    modules: ["model.mjs"],
    models: { "custom/sample": { price: { input: 1, output: 2 } } },
    memory: { holdout: 0 },
    permissions: { ask: ["run_command"] },
  }),
  "project/README.md": "# Sample\n",
  "suite/greet/case.yaml": "goal: write a greeting\nuntil: test -f hello.txt\nverify: grep hello hello.txt\n",
  "suite/greet/repo/README.md": "# Sample\n",
};
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

const where = {
  cwd: join(root, "project"),
  env: { PATH: "/usr/bin:/bin", HOME: root, GOAL_HOME: join(root, "state") },
};
execFileSync(
  "sh",
  ["-c", "git init -qb main && git add . && git -c user.name=goal -c user.email=goal@localhost commit -qm Start"],
  where,
);

function goal(args) {
  const answer = JSON.parse(spawnSync(process.execPath, [resolve("dist/goal.js"), ...args, "--json"], where).stdout);
  if (answer.error) throw new Error(`goal ${args.join(" ")}: ${answer.error}`);
  return answer;
}
for (const args of HISTORY) goal(args);

// An open approval would lapse, and then read differently.
const database = new Database(join(root, "state/goal.db"));
database.exec("UPDATE approvals SET expires_at = unixepoch('2200-01-01') * 1000; VACUUM");
database.close();

const folder = `test/databases/${JSON.parse(readFileSync("package.json", "utf8")).version}`;
const readings = READINGS.map((args) => ({ args, answer: goal(args) }));
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "goal.db.gz"), gzipSync(readFileSync(join(root, "state/goal.db"))));
writeFileSync(join(folder, "readings.json"), `${JSON.stringify(readings, null, 2)}\n`);
rmSync(root, { recursive: true });
