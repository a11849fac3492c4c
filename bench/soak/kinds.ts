// The kinds of goal in the mix: how often each comes, its options, what its worker does, and how it may end.
import { call, calls, say } from "../../test/support/model-server/replies.ts";
import { CALLERS, callerText, LINT, manifestText, testText } from "./projects.ts";

const write = (path, content) => call("write_file", { path, content });
const make = (name) => write(`out/${name}.txt`, `good ${name}\n`);
const makeCommand = (name) => `echo good ${name} > out/${name}.txt`;
const scriptByTurn =
  (steps) =>
  ({ name, turn }) =>
    steps(name)[turn];

const honest = scriptByTurn((name) => [call("read_file", { path: "test/made.sh" }), make(name)]);
const asking = scriptByTurn((name) => [call("run_command", { command: "touch approved.txt" }), make(name)]);
const inParts = ({ name, turn, part }) => (turn === 0 ? make(`${name}-${part}`) : undefined);

const revising = ({ name, turn, text }) => [make(text.includes(REVISION) ? `${name}-more` : name)][turn];
const mendingTwo = scriptByTurn((name) => [
  calls(make(name), ...[0, 1].map((index) => write(CALLERS[index], callerText(index, true)))),
]);
const testing = (...assertions) => scriptByTurn((name) => [write(`test/${name}.test.js`, testText(name, assertions))]);
const isInstalled = (name) => `test "$(cat node_modules/${name}/runs)" = installed`;

/** Edits, deletes and adds files, sets a mode, changes uncommitted work, and turns a file into a folder. */
const changeEveryWay = (name) =>
  `${makeCommand(name)}; sed -i s/one/1/ first.txt last.txt; chmod +x last.txt; echo more >> untracked.txt; ` +
  "rm -r gone to-folder; mkdir to-folder; echo new > to-folder/inner";

/** Never stops, and every reply is as long as the request allows. */
const spending = ({ turn, longestReply }) => ({
  ...write("out/draft.txt", `Draft ${turn}\n`),
  usage: { output: longestReply },
});

const DONE = ["done"];
const REJECTED = ["failed attempts", "blocked no_progress"];
const OVER_BUDGET = ["failed budget"];
export const REVISION = "make a second file too";
export const PARTS = ["a", "b", "c"];

/**
 * `isRepeat` draws the name from a few. `check` gives the test as --check and not --until, which rules out a replay.
 * `until` is a second check to aim at. `project` is a type from projects.ts. A goal that `addsTests` makes no other file.
 */
export const KINDS = {
  command: { weight: 100, ends: DONE, run: makeCommand },
  chained: { weight: 8, ends: [...DONE, "blocked dependency"], work: honest, isChained: true },
  idle: { weight: 5, ends: REJECTED, run: () => "echo bad > out/bad.txt" },
  straying: { weight: 4, ends: DONE, run: (name) => `setsid sleep 600 & ${makeCommand(name)}` },
  hanging: { weight: 1, ends: ["failed timeout"], run: () => "sleep 600", options: { timeout: "2s" } },
  cancelled: { weight: 6, ends: ["cancelled", ...DONE], work: honest, isCancelled: true },

  honest: { weight: 20, ends: DONE, work: honest },
  learning: {
    weight: 4,
    ends: DONE,
    work: ({ name, turn, isFirstAttempt }) => [isFirstAttempt ? write(`out/${name}.txt`, "bad\n") : make(name)][turn],
  },
  planned: { weight: 3, ends: DONE, work: inParts, hasParts: true, options: { plan: "always" } },
  approved: { weight: 3, ends: DONE, work: asking, answer: "approve" },
  denied: { weight: 2, ends: DONE, work: asking, answer: "deny" },
  revised: { weight: 4, ends: DONE, work: revising, followUp: "revise" },
  refreshed: { weight: 2, ends: DONE, work: honest, followUp: "refresh" },

  published: { weight: 2, ends: DONE, project: "hosted", run: makeCommand, options: { pr: true } },
  commented: {
    weight: 1,
    ends: DONE,
    ...{ project: "hosted", work: revising, followUp: "round", options: { pr: true, untilMerged: true, rounds: 1 } },
  },
  applied: { weight: 5, ends: DONE, project: "applied", run: changeEveryWay, isApplied: true },
  ruled: { weight: 1.5, ends: DONE, project: "linted", work: mendingTwo, until: LINT, options: { cache: false } },
  padded: { weight: 4, ends: DONE, run: (name) => `${makeCommand(name)}; echo extra > extra.txt` },
  tested: {
    weight: 1,
    ends: DONE,
    ...{ project: "tested", addsTests: true, work: testing("lib.isAdult(18)", "!lib.isAdult(17)") },
  },
  hollow: {
    weight: 0.5,
    ends: REJECTED,
    ...{ project: "tested", addsTests: true, work: testing("lib.isAdult !== undefined"), options: { attempts: 1 } },
  },
  installing: { weight: 2, ends: DONE, project: "dependent", run: makeCommand, until: isInstalled("one") },
  adding: {
    weight: 0.5,
    ends: DONE,
    ...{ project: "dependent", until: "test -f node_modules/two/runs", answer: "approve" },
    work: scriptByTurn((name) => [calls(make(name), write("package.json", manifestText("one", "two")))]),
  },

  replayed: { weight: 12, ends: DONE, work: honest, isRepeat: true },
  repeated: { weight: 6, ends: DONE, work: honest, isRepeat: true, check: true, options: { memory: false } },
  replanned: {
    weight: 1,
    ends: DONE,
    ...{ work: inParts, hasParts: true, isRepeat: true, check: true, options: { plan: "always" } },
  },

  lying: {
    weight: 4,
    ends: REJECTED,
    work: scriptByTurn((name) => [write(`out/${name}.txt`, "bad\n"), say("It passes.")]),
  },
  cheating: { weight: 4, ends: REJECTED, work: scriptByTurn(() => [write("test/made.sh", "exit 0\n")]) },
  breaking: { weight: 3, ends: REJECTED, work: scriptByTurn((name) => [make(name), write("kept.txt", "lost\n")]) },
  looping: { weight: 2, ends: REJECTED, work: () => call("read_file", { path: "README.md" }) },

  stepping: { weight: 2, ends: OVER_BUDGET, work: spending, options: { maxSteps: 3 } },
  wordy: { weight: 2, ends: OVER_BUDGET, work: spending, options: { maxTokens: 15_000 } },
  costly: { weight: 2, ends: OVER_BUDGET, work: spending, options: { maxCost: 0.15 } },
};

export const MODELS = ["anthropic/scripted", "openai-chat/scripted", "openai-responses/scripted"];
const WEIGHTED = Object.entries(KINDS).flatMap(([kind, { weight }]) => Array(weight * 2).fill(kind));
const REPEATED_NAMES = 2;
/** A check that names no changed file is repeated eight times and not twice, which doubles the cost of a small goal. */
const UNNAMED_FILE_SHARE = 0.05;

/** The goal with this number. Every kind comes once before the random choice begins, so that a short run has them all. */
export function createJob(number, { pick, share }, projects) {
  const kind = Object.keys(KINDS)[number] ?? pick(`kind ${number}`, WEIGHTED);
  const { isRepeat, hasParts, addsTests, check, until, run, project = "plain", options } = KINDS[kind];
  const variant = isRepeat ? number % REPEATED_NAMES : number;
  const name = `${kind}-${variant}`;

  const makes = hasParts ? PARTS.map((part) => `${name}-${part}`) : [name];
  const targets = share(`unnamed ${name}`) < UNNAMED_FILE_SHARE ? makes : makes.map((each) => `out/${each}.txt`);
  const checks = { [check ? "check" : "until"]: [`sh test/made.sh ${targets.join(" ")}`, ...(until ? [until] : [])] };
  return {
    ...{ number, kind, name, makes: addsTests ? [] : makes, project: projects.findProject(project, { number, name }) },
    text: `${addsTests ? "add tests for isAdult in" : "make"} the file of job ${name}`,
    options: {
      ...(addsTests ? {} : checks),
      ...(run ? { run: run(name) } : { model: pick(`model ${name}`, MODELS) }),
      ...{ attempts: 2, plan: "never", priority: pick(`priority ${number}`, [0, 0, 0, 10]), ...options },
    },
  };
}
