import { expect, test } from "vitest";
import { inEveryConversation, TYPE_ERROR, TYPE_ERROR_FIXED, write } from "../support/projects.ts";
import { call, calls, createWorld, expectDone, httpError, learn, say } from "../support/world.ts";

const lesson = (text, more) => ({ text, tags: [], ...more });
const texts = async (world) => (await world.goal("learnings")).map(({ text }) => text).sort();
const makeFile = (world, ...more) => world.goal("make the file", "--until", "test -f a.txt", "--no-cache", ...more);
const touch = write("a.txt", "a\n");

/** A project whose check prints what tsc would, in a hundredth of the time. */
const PORTS = {
  ".goal/config.yaml": "checks:\n  typecheck: sh typecheck.sh\n",
  "src/port.ts": TYPE_ERROR,
  "typecheck.sh": `grep -q @ts- src/port.ts || ! grep -q '"' src/port.ts && exit
echo "src/port.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."
exit 2
`,
};

test("what a retry taught is recalled by its error code, in that project, and not for the control", {
  tags: "slow",
}, async () => {
  const reflector = [learn(lesson("Ports are plain numbers here."))];
  const world = await createWorld({
    files: PORTS,
    worker: [say("All fixed."), write("src/port.ts", TYPE_ERROR_FIXED)],
    reflector,
  });
  const first = await world.goal("fix type errors");

  expect(first.usage.modelCalls).toBe(5);
  expect(world.reflectorRequests()[0].text).toMatch(/TS2322[\s\S]*no file was changed[\s\S]*\+export const port/i);
  const [learning] = await world.goal("learnings");
  expect(learning).toMatchObject({ sourceGoalId: first.id, state: "unproven" });

  world.scripts.worker = inEveryConversation(write("src/port.ts", TYPE_ERROR_FIXED));
  const shown = async (project, ...more) => {
    const goal = await project.goal("make the typecheck pass", "--no-cache", ...more);
    return [goal.memory, /not instructions[\s\S]*- Ports are plain/.test(world.workerRequests().at(-1).text)];
  };
  expect(await shown(world)).toEqual(["on", true]);
  expect(await shown(world, "--no-memory")).toEqual(["off", false]);
  expect(world.workerRequests().at(-1).tools).not.toContain("remember");

  expect(await shown(world.project("other", PORTS))).toEqual([null, false]);
  world.configure({ memory: { holdout: 1 } });
  expect(await shown(world)).toEqual(["control", false]);

  expect((await world.goal("learnings"))[0].record).toEqual({ seen: 1, accepted: 1, rejected: 0 });
  expect(world.reflectorRequests()).toHaveLength(1);
});

test("a worker's note is kept only from honest work that was done", async () => {
  const remember = (text) => call("remember", { text });
  const worker = [
    calls(
      remember("Ports may be strings."),
      write("src/port.ts", '// @ts-ignore\nexport const port: number = "80";\n'),
    ),
    say("Done."),
    calls(remember("Ports live in src/port.ts."), write("src/port.ts", TYPE_ERROR_FIXED)),
  ];
  const reflector = [learn(lesson("Add @ts-ignore above the port."), lesson("Never use @ts-ignore on ports."))];
  const world = await createWorld({ files: PORTS, worker, reflector });

  expectDone(await world.goal("fix type errors"));
  expect(await texts(world)).toEqual(["Never use @ts-ignore on ports.", "Ports live in src/port.ts."]);

  world.scripts.worker = inEveryConversation(
    calls(remember("Silence works."), write("src/port.ts", "// @ts-nocheck\n")),
  );
  expect((await world.goal("fix type errors", "--no-cache", "--attempts", 1)).status).toBe("failed");
  expect([(await texts(world)).length, world.reflectorRequests().length]).toEqual([2, 1]);
});

test("a real failure teaches at most three things, and a fault or a cap nothing", { tags: "slow" }, async () => {
  const many = ["Alpha holds routes.", "Beta needs a flag.", "Gamma is generated.", "Delta has no tests."];
  const world = await createWorld({
    worker: () => httpError(401, "authentication_error"),
    reflector: () => learn(...many.map((text) => lesson(text))),
  });
  expect((await makeFile(world)).reason).toBe("credentials");
  world.scripts.worker = () => call("list_files");
  expect((await makeFile(world, "--max-steps", 1)).reason).toBe("budget");
  expect(world.reflectorRequests()).toEqual([]);

  world.scripts.worker = () => say("Done.");
  expect((await makeFile(world, "--attempts", 1)).reason).toBe("attempts");
  expect(await texts(world)).toEqual(many.slice(0, 3));
});

test("a reflector that fails, or has no budget, costs the goal nothing", { tags: "slow" }, async () => {
  const world = await createWorld({
    worker: [say("Done."), touch],
    reflector: () => httpError(401, "authentication_error"),
  });
  expectDone(await makeFile(world));

  world.scripts.worker = [say("Done."), touch];
  const capped = await makeFile(world, "--max-steps", 4);
  expect([capped.status, capped.usage.modelCalls, await texts(world)]).toEqual(["done", 4, []]);
});

test("the user's note and a discard's reason are learned from, with or without a model", { tags: "slow" }, async () => {
  const reflector = [learn(lesson("Files end with a newline.")), learn(lesson("New files belong in notes/."))];
  const world = await createWorld({ worker: [call("ask_user", { question: "How?" }), touch], reflector });
  await makeFile(world);
  await world.goal("answer", 1, "end it with a newline");
  expectDone(await world.goal("wait", 1));
  expect(world.reflectorRequests()[0].text).toContain("end it with a newline");
  expect(await texts(world)).toEqual(["Files end with a newline."]);

  await world.goal("discard", 1, "it belongs in notes/");
  await expect.poll(() => texts(world), { timeout: 20_000 }).toEqual(["New files belong in notes/."]);
  expect(world.reflectorRequests()[1].text).toContain("turned the result down: it belongs in notes/");
  expect((await world.goal("show", 1)).usage.modelCalls).toBe(6);

  world.scripts.worker = inEveryConversation(touch);
  world.scripts.reflector = () => httpError(401, "authentication_error");
  await world.goal("discard", (await makeFile(world)).id, "too short");
  expect(world.workerRequests().at(-1).text).toContain("New files belong in notes/.");
  await expect
    .poll(() => texts(world), { timeout: 20_000 })
    .toContain('A result for "make the file" was turned down: too short');
});

const teaching = (...notes) => inEveryConversation(calls(...notes.map((text) => call("remember", { text })), touch));

test("the control withholds only what goals taught, and counts only goals that had some", {
  tags: "slow",
}, async () => {
  const world = await createWorld({
    worker: teaching("Make the file with a heron."),
    settings: { memory: { holdout: 1 } },
  });
  await world.goal("learnings", "add", "Never touch the pelican folder.", "--pin");
  await world.goal("learnings", "add", "Names are lower case.", "--trigger", "make the file");
  expect((await makeFile(world)).memory).toBeNull();

  world.scripts.worker = inEveryConversation(touch);
  expect((await makeFile(world)).memory).toBe("control");
  expect(world.workerRequests().at(-1).text).toMatch(/pelican[\s\S]*lower case/);
  expect(world.workerRequests().at(-1).text).not.toContain("heron");
  expect((await world.goal("stats")).memory).toMatchObject({ on: { goals: 0 }, control: { goals: 1 } });
});

test("a plain discard takes back what nobody else confirmed, and keeps the lesson of an earlier reason", {
  tags: "slow",
}, async () => {
  const [alone, shared, pinned] = ["Totals are floating dollars.", "Dates are stored in UTC.", "Logs go to stderr."];
  const world = await createWorld({
    worker: teaching(alone, shared, pinned),
    reflector: [learn(lesson("Notes need a title."))],
  });
  await makeFile(world);
  world.scripts.worker = teaching(shared);
  await makeFile(world);
  await world.goal("learnings", "pin", (await world.goal("learnings")).find(({ text }) => text === pinned).id);

  await world.goal("discard", 1);
  expect((await texts(world)).sort()).toEqual([shared, pinned]);

  await world.goal("discard", 2, "it has no title");
  await world.goal("discard", 2);
  expect((await texts(world)).sort()).toEqual([pinned, "Notes need a title."]);
});
