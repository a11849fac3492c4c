import { expect, test } from "vitest";
import { everyTime, RIGHT, WRONG, write } from "./support/projects.ts";
import { call, calls, expectDone, httpError, learn, say, world } from "./support/world.ts";

const lesson = (text, more) => ({ text, tags: [], ...more });
const texts = async (w) => (await w.goal("learnings")).map(({ text }) => text).sort();
const makeFile = (w, ...more) => w.goal("make the file", "--until", "test -f a.txt", "--no-cache", ...more);
const touch = write("a.txt", "a\n");

/** Its check says what tsc would, in a hundredth of the time. */
const PORTS = {
  ".goal/config.yaml": "checks:\n  typecheck: sh typecheck.sh\n",
  "src/port.ts": WRONG,
  "typecheck.sh": `grep -q @ts- src/port.ts || ! grep -q '"' src/port.ts && exit
echo "src/port.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."
exit 2
`,
};

test("what a retry taught is recalled by its error code, in that project, and not for the control", async () => {
  const reflector = [learn(lesson("Ports are plain numbers here."))];
  const w = await world({
    files: PORTS,
    worker: [say("All fixed."), write("src/port.ts", RIGHT)],
    reflector,
  });
  const first = await w.goal("fix type errors");

  expect(first.usage.modelCalls).toBe(5);
  expect(w.reflectorRequests()[0].text).toMatch(/TS2322[\s\S]*no file was changed[\s\S]*\+export const port/i);
  const [learning] = await w.goal("learnings");
  expect(learning).toMatchObject({ sourceGoalId: first.id, state: "unproven" });

  w.scripts.worker = everyTime(write("src/port.ts", RIGHT));
  const shown = async (project, ...more) => {
    const goal = await project.goal("make the typecheck pass", "--no-cache", ...more);
    return [goal.memory, /not instructions[\s\S]*- Ports are plain/.test(w.workerRequests().at(-1).text)];
  };
  expect(await shown(w)).toEqual(["on", true]);
  expect(await shown(w, "--no-memory")).toEqual(["off", false]);
  expect(w.workerRequests().at(-1).tools).not.toContain("remember");

  expect(await shown(w.project("other", PORTS))).toEqual([null, false]);
  w.configure({ memory: { holdout: 1 } });
  expect(await shown(w)).toEqual(["control", false]);

  expect((await w.goal("learnings"))[0].record).toEqual({ seen: 1, accepted: 1, rejected: 0 });
  expect(w.reflectorRequests()).toHaveLength(1);
});

test("a worker's note is kept only from honest work that was done", async () => {
  const remember = (text) => call("remember", { text });
  const worker = [
    calls(
      remember("Ports may be strings."),
      write("src/port.ts", '// @ts-ignore\nexport const port: number = "80";\n'),
    ),
    say("Done."),
    calls(remember("Ports live in src/port.ts."), write("src/port.ts", RIGHT)),
  ];
  const reflector = [learn(lesson("Add @ts-ignore above the port."), lesson("Never use @ts-ignore on ports."))];
  const w = await world({ files: PORTS, worker, reflector });

  expectDone(await w.goal("fix type errors"));
  expect(await texts(w)).toEqual(["Never use @ts-ignore on ports.", "Ports live in src/port.ts."]);

  w.scripts.worker = everyTime(calls(remember("Silence works."), write("src/port.ts", "// @ts-nocheck\n")));
  expect((await w.goal("fix type errors", "--no-cache", "--attempts", 1)).status).toBe("failed");
  expect([(await texts(w)).length, w.reflectorRequests().length]).toEqual([2, 1]);
});

test("a real failure teaches at most three things, and a fault or a cap nothing", async () => {
  const many = ["Alpha holds routes.", "Beta needs a flag.", "Gamma is generated.", "Delta has no tests."];
  const w = await world({
    worker: () => httpError(401, "authentication_error"),
    reflector: () => learn(...many.map((text) => lesson(text))),
  });
  expect((await makeFile(w)).reason).toBe("credentials");
  w.scripts.worker = () => call("list_files");
  expect((await makeFile(w, "--max-steps", 1)).reason).toBe("budget");
  expect(w.reflectorRequests()).toEqual([]);

  w.scripts.worker = () => say("Done.");
  expect((await makeFile(w, "--attempts", 1)).reason).toBe("attempts");
  expect(await texts(w)).toEqual(many.slice(0, 3));
});

test("a reflector that fails, or has no budget, costs the goal nothing", async () => {
  const w = await world({ worker: [say("Done."), touch], reflector: () => httpError(401, "authentication_error") });
  expectDone(await makeFile(w));

  w.scripts.worker = [say("Done."), touch];
  const capped = await makeFile(w, "--max-steps", 4);
  expect([capped.status, capped.usage.modelCalls, await texts(w)]).toEqual(["done", 4, []]);
});

test("the user's note and a discard's reason are learned from, with or without a model", async () => {
  const reflector = [learn(lesson("Files end with a newline.")), learn(lesson("New files belong in notes/."))];
  const w = await world({ worker: [call("ask_user", { question: "How?" }), touch], reflector });
  await makeFile(w);
  await w.goal("answer", 1, "end it with a newline");
  expectDone(await w.goal("wait", 1));
  expect(w.reflectorRequests()[0].text).toContain("end it with a newline");
  expect(await texts(w)).toEqual(["Files end with a newline."]);

  const discarded = await w.goal("discard", 1, "it belongs in notes/");
  expect(w.reflectorRequests()[1].text).toContain("turned the result down: it belongs in notes/");
  expect([discarded.usage.modelCalls, await texts(w)]).toEqual([6, ["New files belong in notes/."]]);

  w.scripts.worker = everyTime(touch);
  w.scripts.reflector = () => httpError(401, "authentication_error");
  await w.goal("discard", (await makeFile(w)).id, "too short");
  expect(w.workerRequests().at(-1).text).toContain("New files belong in notes/.");
  expect(await texts(w)).toContain('A result for "make the file" was turned down: too short');
});

const teaching = (...notes) => everyTime(calls(...notes.map((text) => call("remember", { text })), touch));

test("the control withholds only what goals taught, and counts only goals that had some", async () => {
  const w = await world({ worker: teaching("Make the file with a heron."), settings: { memory: { holdout: 1 } } });
  await w.goal("learnings", "add", "Never touch the pelican folder.", "--pin");
  await w.goal("learnings", "add", "Names are lower case.", "--trigger", "make the file");
  expect((await makeFile(w)).memory).toBeNull();

  w.scripts.worker = everyTime(touch);
  expect((await makeFile(w)).memory).toBe("control");
  expect(w.workerRequests().at(-1).text).toMatch(/pelican[\s\S]*lower case/);
  expect(w.workerRequests().at(-1).text).not.toContain("heron");
  expect((await w.goal("stats")).memory).toMatchObject({ on: { goals: 0 }, control: { goals: 1 } });
});

test("a plain discard takes back what nobody else confirmed, and keeps the lesson of an earlier reason", async () => {
  const [alone, shared, pinned] = ["Totals are floating dollars.", "Dates are stored in UTC.", "Logs go to stderr."];
  const w = await world({ worker: teaching(alone, shared, pinned), reflector: [learn(lesson("Notes need a title."))] });
  await makeFile(w);
  w.scripts.worker = teaching(shared);
  await makeFile(w);
  await w.goal("learnings", "pin", (await w.goal("learnings")).find(({ text }) => text === pinned).id);

  await w.goal("discard", 1);
  expect((await texts(w)).sort()).toEqual([shared, pinned]);

  await w.goal("discard", 2, "it has no title");
  await w.goal("discard", 2);
  expect((await texts(w)).sort()).toEqual([pinned, "Notes need a title."]);
});
