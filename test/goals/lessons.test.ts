import { describe, expect, test } from "vitest";
import { inEveryConversation, shell, write } from "../support/projects.ts";
import { calls, createWorld, expectDone, learn, say } from "../support/world.ts";

const SLOW = { tags: "slow" };

/** Runs a goal that writes `content` to flags.txt, and returns it with its brief. */
async function run(world, text, content = text, ...args) {
  world.scripts.worker = inEveryConversation(
    calls(write("flags.txt", `${content}\n`), shell("wc -l flags.txt")),
    say("Wrote it."),
  );
  const seen = world.workerRequests().length;
  const goal = await world.goal("add", text, ...args);
  expectDone(goal);
  return { ...goal, brief: world.workerRequests()[seen].text };
}

/** Runs a goal whose first attempt is rejected, so that the reflector gives these learnings. */
async function teach(world, ...learnings) {
  Object.assign(world.scripts, {
    worker: [say("Nothing."), write("taught.txt", "a\n")],
    reflector: [learn(...learnings)],
  });
  expectDone(await world.goal("add", "teach", "--no-cache"));
}

describe("examples", () => {
  test("of similar goals are shown, kept results first, until they are undone", SLOW, async () => {
    const world = await createWorld({ worker: [] });
    const kept = await run(world, "add a --quiet flag to the command line", "KESTREL");
    await run(world, "add a --loud flag to the command line", "OSPREY");
    await world.goal("apply", kept.id);

    const like = await run(world, "add a --loud flag to the command line, please");
    expect(like.brief).toMatch(
      /> Summary: Wrote it.\n> Files: flags.txt\n> Commands that worked: wc -l flags.txt\n.*KESTREL.*OSPREY/s,
    );
    expect(like.receipt.notes).toContain("The agent was shown as examples: goal 1, goal 2.");
    expect((await run(world, "translate the licence")).brief).not.toContain("# Similar work");
    expect((await run(world, "add a flag to the command line", "x", "--no-memory")).brief).not.toContain(
      "# Similar work",
    );

    await world.goal("undo", kept.id);
    expect((await run(world, "add a --quiet flag to the command line now")).brief).not.toContain("+KESTREL");
  });

  test("come from the project's commits at first, and the control gets none", SLOW, async () => {
    const world = await createWorld({ worker: [] });
    world.put({ "flags.txt": "removed-password\n" });
    world.git("add", ".");
    world.git("commit", "-m", "Start");
    world.put({ "flags.txt": "HERON\n" });
    world.git("add", ".");
    world.git("commit", "-m", "Add a --colour flag to the command line");
    const { brief } = await run(world, "add a --quiet flag to the command line");
    expect(brief).toContain("> +HERON");
    expect(brief).not.toContain("removed-password");

    world.configure({ memory: { holdout: 1 } });
    expect(await run(world, "add a --loud flag to the command line")).toMatchObject({
      memory: "control",
      brief: expect.not.stringContaining("# Similar work"),
    });
  });
});

describe("learnings", () => {
  test("are all shown while they fit, and then by the checks and by what failed", SLOW, async () => {
    const world = await createWorld({
      worker: [],
      settings: { checks: { lint: "test ! -f bad.txt || { echo bad.txt:1: XY$((100 + 23)) wrong; false; }" } },
    });
    await world.goal("learnings", "add", "Totals are cents, says the OSPREY.");
    await world.goal("learnings", "add", "The HERON avoids this.", "--trigger", "XY123");
    expect((await run(world, "paint the fence")).brief).toMatch(/OSPREY.*HERON/s);

    world.configure({
      checks: { lint: "test ! -f bad.txt || { echo bad.txt:1: XY$((100 + 23)) wrong; false; }" },
      memory: { tokens: 12, holdout: 0 },
    });
    world.scripts.worker = [write("bad.txt", "a\n"), say("Done."), shell("mv bad.txt good.txt")];
    const seen = world.workerRequests().length;
    expectDone(await world.goal("mow the lawn"));
    const [first, , retry] = world.workerRequests().slice(seen);
    expect([first, retry].map(({ text }) => text.match(/OSPREY|HERON/g))).toEqual([null, ["HERON"]]);
    expect(world.reflectorRequests()[0].text).toMatch(/of the failing checks\n.*XY123 wrong/s);
  });

  test("about the environment lapse when the settings or a manifest change", SLOW, async () => {
    const world = await createWorld({ worker: [] });
    await teach(
      world,
      { text: "The OSPREY linter is missing.", about_environment: true },
      { text: "Totals are HERON cents.", about_environment: false },
    );
    const shown = async (text) => (await run(world, text)).brief.match(/OSPREY|HERON/g);
    expect(await shown("one")).toEqual(["OSPREY", "HERON"]);

    world.configure({ checks: { lint: "true" } });
    expect(await shown("two")).toEqual(["HERON"]);
    world.configure({});
    expect(await shown("three")).toEqual(["OSPREY", "HERON"]);
    world.put({ "go.mod": "module a\n" });
    expect(await shown("four")).toEqual(["HERON"]);
  });

  test("that are contradicted are replaced and kept as a version, unless the user wrote them", SLOW, async () => {
    const world = await createWorld({ worker: [] });
    await teach(world, { text: "Generated files are committed." }, { text: "Totals are floats." });
    await world.goal("learnings", "add", "Dates are ISO.");
    await teach(
      world,
      { text: "Generated files are not committed." },
      { text: "Totals are cents.", replaces: 2 },
      { text: "Dates are Unix times.", replaces: 3 },
    );

    expect(world.reflectorRequests().at(-1).text).toContain("(2) Totals are floats.");
    const texts = (await world.goal("learnings")).sort((a, b) => a.id - b.id).map(({ text }) => text);
    expect(texts).toEqual([
      "Generated files are not committed.",
      "Totals are cents.",
      "Dates are ISO.",
      "Dates are Unix times.",
    ]);
    expect((await world.goal("learnings", "rollback", 2)).text).toBe("Totals are floats.");
  });

  test("come from what the user changed before committing a result, once", SLOW, async () => {
    const world = await createWorld({ worker: [], reflector: [learn({ text: "Flags are in OSPREY case." })] });
    await world.goal("apply", (await run(world, "name it", "quietMode")).id);
    await run(world, "two");
    expect(world.reflectorRequests()).toEqual([]);

    world.put({ "flags.txt": "quiet-mode\n" });
    world.git("add", ".");
    world.git("commit", "-m", "Flag");
    expect((await run(world, "three")).brief).toContain("OSPREY");
    await run(world, "four");
    expect(world.reflectorRequests().map(({ text }) => text)).toEqual([
      expect.stringContaining("-quietMode\n+quiet-mode"),
    ]);
  });

  test("from a discard are made by the daemon, after the command has returned", SLOW, async () => {
    const world = await createWorld({ worker: [] });
    const goal = await run(world, "name it");
    let release;
    world.scripts.reflector = () => new Promise((resolve) => (release = resolve));
    await world.goal("discard", goal.id, "Too long.");

    await world.model.nextRequest(({ text }) => text.includes("Too long."));
    release(learn({ text: "Keep names short." }));
    await expect
      .poll(async () => (await world.goal("learnings")).map(({ text }) => text), { timeout: 20_000 })
      .toEqual(["Keep names short."]);
  });
});
