import { describe, expect, test } from "vitest";
import { edit, inEveryConversation, typeScriptProject, write } from "../support/projects.ts";
import { call, calls, createWorld, expectDone, say } from "../support/world.ts";

const SLOW = { tags: "slow" };
const API = "export const load = (options: { id: number }) => options.id;\n";
const caller = (n, type = "number") =>
  `import { load } from "./api";\nexport const get = (key${n}: ${type}) => load(key${n});\n`;
const callers = (from, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/use${from + index}.ts`, caller(from + index)]));
const project = (count, more) => typeScriptProject({ "src/api.ts": API, ...callers(1, count), ...more });
const mend = (wrap) =>
  inEveryConversation(calls(...[1, 2].map((n) => edit(`src/use${n}.ts`, `load(key${n})`, `load(${wrap(`key${n}`)})`))));
const MEND_TWO = mend((key) => `{ id: ${key} }`);
const RULE = "`load($A)` → `load({ id: $A })`";

test(
  "a repeated fix becomes a rule, which does the rest and the next goal, until its result is discarded",
  SLOW,
  async () => {
    const world = await createWorld({ ...project(8), worker: MEND_TWO });
    const first = await world.goal("fix type errors");
    expect(first).toMatchObject({ evidence: "proven", attempts: 1 });
    expect(first.receipt.notes).toContain(`A rule mended 6 findings (TS2345) with no model call: ${RULE}.`);
    const review = world.reviewerRequests()[0].text;
    expect(review).toContain("src/use8.ts:2: export const get = (key8: number) => load({ id: key8 });");
    expect(review.match(/^diff --git/gm)).toHaveLength(4);

    await world.goal("apply", first.id);
    world.put(callers(9, 2));
    const asked = world.workerRequests().length;
    const second = await world.goal("fix type errors");
    expect([second.status, world.workerRequests().length, world.reviewerRequests().length]).toEqual(["done", asked, 2]);
    expect(await world.goal("rules")).toMatchObject([{ id: 1, state: "active", record: { goals: 2, findings: 8 } }]);
    expect((await world.raw(["rules"])).out).toContain("For example: `load(key1)` → `load({ id: key1 })`");
    expect((await world.raw(["stats"])).out).toContain("Reused: 8 findings mended by rules");

    await world.goal("discard", second.id);
    expect(await world.goal("rules")).toMatchObject([{ state: "retired" }]);
    await world.goal("fix type errors", "--attempts", 1);
    expect(world.workerRequests().length).toBeGreaterThan(asked);

    expect((await world.raw(["rules", "forget", 7])).err).toContain('no rule "7". Its rules are 1.');
    await world.goal("rules", "forget", 1);
    expect(await world.goal("rules")).toEqual([]);
  },
);

describe("a rule", () => {
  test("is kept only where its finding goes, and where the agent may edit", SLOW, async () => {
    const files = { "src/use5.ts": caller(5, "string") };
    const settings = { permissions: { deny: ["edit_file(src/use6.ts)"] } };
    const world = await createWorld({ ...project(6, files), settings, worker: MEND_TWO });
    const goal = await world.goal("fix type errors", "--attempts", 1);
    const { out } = await world.raw(["diff", goal.id]);
    expect(out.match(/(?<=^\+\+\+ b\/src\/use)\d/gm)).toEqual(["1", "2", "3", "4"]);
  });

  test("does not spread a cast", SLOW, async () => {
    const files = Object.fromEntries([1, 2, 3].map((n) => [`src/use${n}.ts`, caller(n, "unknown")]));
    const world = await createWorld({ ...project(0, files), worker: mend((key) => `${key} as { id: number }`) });
    const goal = await world.goal("fix type errors", "--attempts", 1);
    expect((await world.raw(["diff", goal.id])).out).toMatch(/use2.ts(?!.*use3)/s);
    expect(goal.status).toBe("failed");
  });

  test("is retired when the reviewer rejects its work", SLOW, async () => {
    const reviewer = [call("submit_review", { approved: false, feedback: "Pass the key." })];
    const world = await createWorld({ ...project(4), worker: MEND_TWO, reviewer });
    await world.goal("fix type errors", "--attempts", 1);
    expect(await world.goal("rules")).toMatchObject([{ state: "retired" }]);
  });

  test("is not kept from an edit that the reviewer rejected", SLOW, async () => {
    const reviewer = [call("submit_review", { approved: false, feedback: "No." })];
    const [wrong, right] = ["{ id: 0 * key }", "{ id: key }"].map(
      (argument) => (n) =>
        write(`src/use${n}.ts`, caller(n).replace(/load\(.*\)/, `load(${argument.replace("key", `key${n}`)})`)),
    );
    const worker = [calls(wrong(1), wrong(2)), say("Done."), calls(right(1), right(2))];
    const world = await createWorld({ ...project(2), worker, reviewer });
    expectDone(await world.goal("fix type errors"));
    expect((await world.goal("rules")).map(({ replacement }) => replacement)).toEqual(["load({ id: $A })"]);
  });

  test("does most of a large job, after a sample", SLOW, async () => {
    const worker = ({ text, turn }) =>
      turn
        ? undefined
        : calls(
            ...[...text.matchAll(/^- src\/use(\d+).ts:/gm)].map(([, n]) =>
              edit(`src/use${n}.ts`, `load(key${n})`, `load({ id: key${n} })`),
            ),
          );
    const world = await createWorld({ ...project(110), worker });
    const goal = await world.goal("fix type errors");
    expect(goal).toMatchObject({
      evidence: "proven",
      subtasks: [{ title: expect.stringMatching(/^5 findings as a sample/) }],
    });
    expect((await world.goal("stats")).reused.ruleFindings).toBe(105);
  });
});

describe("the rewrite tool", () => {
  const rewrite = (pattern, replacement) => call("rewrite", { pattern, replacement });

  test("changes only the places of findings, and its rule is kept", SLOW, async () => {
    const fine = 'import { load } from "./api";\nload({ id: 1 });\n';
    const worker = [
      calls(
        rewrite("load($A)", "load($B)"),
        rewrite("load($A)", "load($A as any)"),
        rewrite("load($A)", "load({ id: $A })"),
      ),
    ];
    const world = await createWorld({ ...project(3, { "src/fine.ts": fine }), worker });
    const goal = await world.goal("fix type errors");
    expect(world.workerRequests()[1].results).toEqual([
      expect.stringContaining("uses $B"),
      expect.stringContaining("Nothing was changed"),
      "Changed 3 places in src/use1.ts, src/use2.ts, src/use3.ts.",
    ]);
    expect(world.fileOf(goal, "src/fine.ts")).toBe(fine);
    expect(await world.goal("rules")).toMatchObject([{ code: "TS2345", record: { findings: 3 } }]);
  });

  test("hides nothing from the reviewer that the agent did afterwards", SLOW, async () => {
    const worker = [
      calls(
        rewrite("load($A)", "load({ id: $A })"),
        edit("src/use4.ts", "load({ id: key4 })", "load({ id: key4 + 1 })"),
      ),
    ];
    const world = await createWorld({ ...project(4), worker });
    const goal = await world.goal("fix type errors");
    expect(world.reviewerRequests()[0].text).toContain("+export const get = (key4: number) => load({ id: key4 + 1 });");
    expect(goal.receipt.notes.join()).toContain("A rule mended 3 findings");
  });

  test("changes every match in an open goal", SLOW, async () => {
    const files = { "a.py": "old(1, 2)\r\nnote = 'old(3)'\r\n", "b.go": "package b\n\nfunc f() { log.Old(1) }\n" };
    const world = await createWorld({
      files,
      worker: [
        calls(rewrite("old($$$ALL)", "fresh($$$ALL)"), rewrite("log.Old($A)", "log.Fresh($A)"), write("c.txt", "c")),
      ],
    });
    const goal = await world.goal("rename old to fresh");
    expectDone(goal);
    expect(world.fileOf(goal, "a.py")).toBe("fresh(1, 2)\r\nnote = 'old(3)'\r\n");
    expect(world.fileOf(goal, "b.go")).toContain("log.Fresh(1)");
  });
});
