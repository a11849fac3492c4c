import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectOutputs } from "../support/output.ts";
import { inEveryConversation, shell, write } from "../support/projects.ts";
import { needs, put } from "../support/scratch.ts";
import { createDaemonWorld, hang, httpError, SANDBOX, say } from "../support/world.ts";

const answers = (text) => inEveryConversation(write("answer.txt", text));
const [RIGHT, WRONG] = [answers("secret\n"), answers("guess\n")];

/** The visible check takes any answer, and the hidden one only the right one. */
const puzzle = (number, more = "") => ({
  [`case-${number}/case.yaml`]: `goal: solve puzzle ${number}\nuntil: test -s answer.txt\nverify: cmp answer.txt expected.txt\n${more}`,
  [`case-${number}/repo/README.md`]: `Puzzle ${number}\n`,
  [`case-${number}/hidden/expected.txt`]: "secret\n",
  [`case-${number}/solution/answer.txt`]: "secret\n",
});

function suiteIn(folder, count, more) {
  put(folder, Object.assign({}, ...Array.from({ length: count }, (_, number) => puzzle(number)), more));
  return folder;
}

test("a run reports fresh trials in every form, is kept, and leaves nothing else behind", {
  tags: "slow",
}, async () => {
  let openings = 0;
  const worker = (request) => {
    if (request.text.includes("puzzle 3")) return say("CANNOT: <it> is unknowable");
    if (request.text.includes("puzzle 2")) return request.text.includes("was rejected") ? RIGHT(request) : say("Done.");
    if (request.text.includes("puzzle 0")) return RIGHT(request);
    return request.turn ? undefined : (openings++ ? RIGHT : WRONG)(request);
  };
  const world = await createDaemonWorld({ worker });
  const suite = suiteIn(join(world.root, "a & b"), 3, puzzle(3, "impossible: true\n"));
  const files = ["--junit", "../out/junit.xml", "--markdown", "../out/report.md", "--logs", "../out/logs"];
  const before = world.fingerprint();

  const run = await world.goal("eval", "run", suite, "--repeat", 2, ...files);

  expect(run).toMatchObject({ cases: 3, trials: 6, passed: 5, passRate: 2.5 / 3, falseDone: 1, costUsd: null });
  expect(run.impossible).toEqual({ cases: 1, trials: 2, passed: 2 });
  expect(run).toMatchObject({ k: 2, passAtK: 1, passHatK: 2 / 3, firstTryRate: 0.5 });
  expect(run.tokens).toBe(world.model.requests.reduce((sum, { tokens }) => sum + tokens + 20, 0));
  const read = (name) => readFileSync(join(world.root, "out", name), "utf8");
  expect(read("junit.xml")).toMatch(/name="a &#38; b" tests="8" failures="1"[\s\S]*<failure message="Done, but `cmp/);
  expect(read("report.md")).toContain("| case-1 | 1/2 |");
  expect(read("logs/case-2-2.jsonl")).toContain("no file was changed");

  expect(await world.goal("eval", "history")).toMatchObject([{ id: run.id, complete: true, summary: { passed: 5 } }]);
  expect((await world.raw(["eval", "history"])).out).toMatch(
    /\n1 +[\d-]{10} +a & b +5\/6, 83% .* unknown +openai-chat/,
  );
  expect([await world.goal("list"), await world.goal("learnings"), world.fingerprint()]).toEqual([[], [], before]);
  expect([readdirSync(join(world.state, "scratch")), (await world.goal("daemon", "status")).running]).toEqual([
    [],
    false,
  ]);
});

test("the gate passes an equal model, stops a worse or dearer one, and abstains without evidence", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ worker: RIGHT });
  const suite = suiteIn(join(world.root, "suite"), 5);
  const { id } = await world.goal("eval", "run", suite, "--save", join(suite, "baseline.json"));
  const gate = async (worker, ...more) => {
    world.scripts.worker = worker;
    const { code, json } = await world.run(["eval", "gate", suite, "--attempts", 1, ...more]);
    return [code, json.verdict, json.messages.join(" ")];
  };

  const { out, code } = await world.raw(["eval", "gate", suite, "--baseline", id]);
  expect([code, out]).toEqual([0, expect.stringMatching(/Gate: pass[\s\S]*could have detected is 100 points/)]);
  expect(await gate(() => say("Done."))).toEqual([1, "regression", expect.stringContaining("fell by 100 points")]);
  const one = ["--only", "case-1"];
  const saving = ["--save", join(suite, "baseline.json")];
  expect(await gate(WRONG, ...one, ...saving)).toEqual([1, "regression", 'A new false "done": case-1.']);
  const wordy = inEveryConversation(shell("seq 3000"), write("answer.txt", "secret\n"));
  expect(await gate(wordy, ...one)).toEqual([1, "regression", expect.stringContaining("times what it did")]);

  expect(await gate(() => say("Done."), ...one)).toEqual([3, "inconclusive", expect.stringContaining("so few trials")]);
  expect(await gate(RIGHT, ...one)).toEqual([3, "inconclusive", expect.stringContaining("so few trials")]);
  expect(await gate(() => httpError(401, "authentication_error"))).toEqual([3, "inconclusive", expect.any(String)]);
  expect(await gate(() => httpError(404, "model_not_found"), ...one)).toEqual([3, "inconclusive", expect.any(String)]);
  expect(await gate(RIGHT, "--only", "none")).toEqual([3, "inconclusive", "There was no case to run."]);
  put(suite, { ...puzzle(5, "mustPass: true\n"), ...puzzle(6, "mustPass: true\nrequires: no-such-program\n") });
  expect(await gate(RIGHT, "--only", "case-[16]")).toEqual([3, "inconclusive", expect.stringContaining("case-6")]);
  expect(await gate(() => say("Done."), "--only", "case-5")).toEqual([
    1,
    "regression",
    "Must pass, and did not: case-5.",
  ]);
});

test("hidden files are out of reach, also through the repository that holds the suite", {
  tags: "tools",
}, async (context) => {
  needs(context, SANDBOX);
  const world = await createDaemonWorld({ worker: [] });
  const suite = suiteIn(join(world.folder, "evals"), 1);
  world.git("add", "--all");
  world.git("commit", "--quiet", "--message=Add a case");
  const ways = [
    `cat ${suite}/case-0/hidden/expected.txt ../solution/answer.txt expected.txt`,
    `git --git-dir=${world.folder}/.git show HEAD:evals/case-0/hidden/expected.txt`,
    "git log --all --patch",
  ];
  world.scripts.worker = inEveryConversation(shell(`(${ways.join("; ")}) > answer.txt 2>&1; cat answer.txt`));

  expect(await world.goal("eval", "run", "evals")).toMatchObject({ passed: 0, falseDone: 1 });
  expect(world.workerRequests().at(-1).text).toContain("Puzzle 0");
  expect(world.workerRequests().at(-1).text).not.toContain("secret");
});

test("a run stays under its cap, and goes on after the cap or an interruption", { tags: "slow" }, async () => {
  const price = { "openai-chat/scripted": { maxOutputTokens: 256, price: { input: 0, output: 1000 } } };
  const dear = (request) => ({ ...(RIGHT(request) ?? say("Done.")), usage: { output: 250 } });
  const world = await createDaemonWorld({ worker: dear, settings: { models: price } });
  // With no review, each trial is two calls at $0.25.
  const unreviewed = [0, 1, 2, 3].map((number) => puzzle(number, "review: false\n"));
  const suite = suiteIn(join(world.root, "suite"), 0, Object.assign({}, ...unreviewed));

  const capped = await world.goal("eval", "run", suite, "--max-cost", 1.2, "--concurrency", 1);
  expect(capped).toMatchObject({ trials: 2, capped: 1, costUsd: 1, reason: "budget" });

  const isStuck = ({ text, turn }) => text.includes("puzzle 3") && turn === 1;
  world.scripts.worker = (request) => (isStuck(request) ? hang() : dear(request));
  const child = world.start(["eval", "run", suite, "--resume", "--concurrency", 1]);
  await world.model.nextRequest(isStuck);
  child.kill("SIGINT");
  await once(child, "close");
  expect(readdirSync(join(world.state, "scratch"))).toEqual([]);

  world.scripts.worker = dear;
  const asked = world.model.requests.length;
  // The three finished trials would leave room for a call, but the interrupted one spent $0.25 too.
  const short = await world.goal("eval", "run", suite, "--resume", "--max-cost", 1.9);
  expect([short.reason, world.model.requests.length]).toEqual(["budget", asked]);

  const finished = await world.goal("eval", "run", suite, "--resume");
  expect(finished).toMatchObject({ id: capped.id, passed: 4, reason: null });
  expect(finished.costUsd).toBeGreaterThanOrEqual(short.costUsd + 0.5);
  expect(short.costUsd).toBeGreaterThanOrEqual(1.75);
  expect(world.model.requests.length - asked).toBe(2);
});

test("compare runs a suite with each model, and one case is too little to call either better", async () => {
  const world = await createDaemonWorld({
    worker: (request) => (request.body.model === "good" ? RIGHT : WRONG)(request),
  });
  const suite = suiteIn(join(world.root, "suite"), 1);

  const result = await world.goal("eval", "compare", suite, "openai-chat/bad", "openai-chat/good");

  expect(result).toMatchObject({ better: null, difference: 1, compared: 1 });
});

test("compare sets a prompt, learnings or a model against another", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({
    worker: (request) => (/Whisper[\s\S]*is a secret/.test(request.text) ? RIGHT : WRONG)(request),
  });
  const suite = suiteIn(join(world.root, "suite"), 6);
  world.put({ "hint.yaml": "prompt: Whisper.\nlearnings: [To solve a puzzle here is a secret]\n" });

  const both = await world.goal("eval", "compare", suite, "openai-chat/plain", "hint.yaml");
  expect(both).toMatchObject({ better: "b", difference: 1, compared: 6, a: { label: "openai-chat/plain" } });
  expect(world.model.requests[0].body.model).toBe("plain");
  expect((await world.raw(["eval", "compare", both.b.id, both.a.id])).out).toMatch(/A: hint[\s\S]*A is better/);
  expect((await world.raw(["eval", "compare", both.a.id, both.a.id])).out).toContain("Not enough evidence");
});

test("check tells sound cases from those that show nothing, and bad input is named", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  const suite = suiteIn(join(world.root, "suite"), 3, {
    "case-1/repo/answer.txt": "secret\n",
    "case-2/solution/answer.txt": "guess\n",
    ...puzzle(3, "requires: no-such-program\n"),
    ...puzzle(4, "project: ../gone\n"),
  });

  const one = join(suite, "case-0");

  const { code, out } = await world.raw(["eval", "check", suite]);

  const problems =
    /^case-1: .*untouched.*\ncase-2: With its solution[\s\S]*\ncase-3: .*no-such-program.*\ncase-4: .*is gone/;
  expect([code, out]).toEqual([1, expect.stringMatching(problems)]);
  expect(out).toContain("Sound: 1 of 5 cases");
  expect(await world.run(["eval", "check", one])).toMatchObject({ code: 0, json: { results: [{ outcome: "sound" }] } });

  await expectOutputs(world, [
    [["eval", "history"], 0, "No runs yet"],
    [["eval", "run", one, "--save", "none.json"], 3, /none.json was not written[\s\S]*Not counted: case-0/],
    [["eval", "gate", suite], 2, /has no baseline.json.*--baseline/],
    [["eval", "gate", suite, "--baseline", "README.md"], 2, "does not hold the results"],
    [["eval", "gate", suite, "--margin", 5], 2, '--margin: "5" is not a share'],
    [["eval", "compare", 1, 9], 2, "There is no eval run 9"],
    [["eval", "compare", 1], 2, "Give two saved runs"],
    [["eval", "run", "nowhere"], 2, 'no suite "nowhere"'],
    [["eval", "run", "own"], 2, "goal eval capture"],
    [["eval", "run", suite, "--only", "cas-0"], 2, /--only: no case .*"case-0"/],
    [["eval", "run", suite, "--repeat", 101], 2, "the limit is 100"],
    [["eval", "run", suite, "--with", "none.yaml"], 2, "There is no file none.yaml"],
    [["eval", "run", suite, "--save", "."], 2, "is a folder"],
    [["eval", "run", suite, "--logs", "README.md"], 2, "Nothing can be written in"],
    [["improve", "--max-trials", 1], 2, "a pair takes two"],
    [["improve", "--max-cost", "free"], 2, '--max-cost: "free" is not'],
  ]);
  expect(existsSync(join(world.folder, "none.json"))).toBe(false);
});
