// The kinds of goal in the mix: how often each comes, its options, what its worker does, and how it may end.
import { call, say } from "../../test/support/model-server/replies.ts";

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

/** `isRepeat` draws the name from a few. `check` gives the test as --check and not --until, which rules out a replay. */
export const KINDS = {
  command: { weight: 20, ends: DONE, run: makeCommand },
  chained: { weight: 6, ends: [...DONE, "blocked dependency"], work: honest, isChained: true },
  idle: { weight: 3, ends: REJECTED, run: () => "echo bad > out/bad.txt" },
  straying: { weight: 3, ends: DONE, run: (name) => `setsid sleep 600 & ${makeCommand(name)}` },
  hanging: { weight: 1, ends: ["failed timeout"], run: () => "sleep 600", options: { timeout: "2s" } },
  cancelled: { weight: 5, ends: ["cancelled", ...DONE], work: honest, isCancelled: true },

  honest: { weight: 14, ends: DONE, work: honest },
  learning: {
    weight: 4,
    ends: DONE,
    work: ({ name, turn, isFirstAttempt }) => [isFirstAttempt ? write(`out/${name}.txt`, "bad\n") : make(name)][turn],
  },
  planned: { weight: 5, ends: DONE, work: inParts, hasParts: true, options: { plan: "always" } },
  approved: { weight: 3, ends: DONE, work: asking, answer: "approve" },
  denied: { weight: 2, ends: DONE, work: asking, answer: "deny" },
  revised: {
    weight: 4,
    ends: DONE,
    work: ({ name, turn, text }) => [make(text.includes(REVISION) ? `${name}-more` : name)][turn],
    followUp: "revise",
  },
  refreshed: { weight: 2, ends: DONE, work: honest, followUp: "refresh" },

  replayed: { weight: 7, ends: DONE, work: honest, isRepeat: true },
  repeated: { weight: 5, ends: DONE, work: honest, isRepeat: true, check: true, options: { memory: false } },
  replanned: {
    weight: 2,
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
  looping: { weight: 3, ends: REJECTED, work: () => call("read_file", { path: "README.md" }) },

  stepping: { weight: 2, ends: OVER_BUDGET, work: spending, options: { maxSteps: 3 } },
  wordy: { weight: 2, ends: OVER_BUDGET, work: spending, options: { maxTokens: 15_000 } },
  costly: { weight: 2, ends: OVER_BUDGET, work: spending, options: { maxCost: 0.15 } },
};

export const MODELS = ["anthropic/scripted", "openai-chat/scripted", "openai-responses/scripted"];
const WEIGHTED = Object.entries(KINDS).flatMap(([kind, { weight }]) => Array(weight).fill(kind));
const REPEATED_NAMES = 2;

/** The goal with this number. Every kind comes once before the random choice begins, so that a short run has them all. */
export function createJob(number, { pick }, projects) {
  const kind = Object.keys(KINDS)[number] ?? pick(`kind ${number}`, WEIGHTED);
  const { isRepeat, hasParts, check, run, options } = KINDS[kind];
  const variant = isRepeat ? number % REPEATED_NAMES : number;
  const name = `${kind}-${variant}`;

  const makes = hasParts ? PARTS.map((part) => `${name}-${part}`) : [name];
  return {
    ...{ number, kind, name, makes, project: pick(`project ${name}`, projects) },
    text: `make the file of job ${name}`,
    options: {
      [check ? "check" : "until"]: `sh test/made.sh ${makes.join(" ")}`,
      ...(run ? { run: run(name) } : { model: pick(`model ${name}`, MODELS) }),
      ...{ attempts: 2, plan: "never", priority: pick(`priority ${number}`, [0, 0, 0, 10]), ...options },
    },
  };
}
