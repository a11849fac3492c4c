import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { openStore } from "../store/store.ts";
import { countExposures, listLearningsSeenBy, recordExposure, recordExposureOutcome } from "./exposures.ts";
import { deleteAndTombstone, retractLearnings } from "./forget.ts";
import { addOrMergeLearning } from "./learn.ts";
import { findLearning } from "./learning.ts";
import { recallLearnings } from "./recall.ts";
import { listLearningVersions, restorePreviousVersion, reviseLearning } from "./versions.ts";

/** These fill the budget, so that recall has to choose. They match no query. */
function addFillers(add) {
  for (const word of ["alpha", "beta", "gamma", "delta", "kappa", "omega"]) add(`${word} `.repeat(80));
}

function memory(limit = 100) {
  const store = openStore(scratch());
  onTestFinished(() => store.close());
  const here = { project: "/a", team: "coder" };
  return {
    store,
    add: (text, { tags, triggers, scope, ...origin } = {}) =>
      addOrMergeLearning(
        store,
        { text, tags, triggers, scope },
        { ...here, source: "reflector", sourceGoalId: 1, ...origin },
        limit,
      )?.learning,
    ask: (text, query = {}, tokens = 500) =>
      recallLearnings(store, { ...here, text, tags: [], triggers: [], ...query }, tokens).map(({ id }) => id),
  };
}

const REST = "in the generated billing reports that finance reads every single month";

test.each([
  [true, "Run the migrations before the tests.", "always run migrations before tests"],
  [true, "Don't edit `src/gen.ts` by hand", "Never edit src/gen.ts by hand."],
  [true, "Запускай миграции перед тестами", "запускай миграции перед тестом!"],
  [false, `Round totals ${REST}`, `Do not round totals ${REST}`],
  [false, `Turn rounding on ${REST}`, `Turn rounding off ${REST}`],
  [false, `Indent with tabs ${REST}`, `Indent with spaces ${REST}`],
  [false, `Keep digits ${REST}`, `Keep 2 digits ${REST}`],
  [false, `Edit src/b.ts ${REST}`, `Edit src/a/b.ts ${REST}`],
  [false, `Call getUser ${REST}`, `Call getUserById ${REST}`],
  [false, "Use pnpm, never npm", "Use npm, never pnpm"],
  [false, "Lint before you build", "Build before you lint"],
  [false, "在每个月的财务报表里面要对金额四舍五入", "在每个月的财务报表里面不要对金额四舍五入"],
])("merged is %s for “%s” and “%s”", (isMerged, first, second) => {
  const { add } = memory();
  const [a, b] = [add(first, { tags: ["a"] }), add(second, { tags: ["B"] })];
  expect([b.id === a.id && b.version === 1, b.text, b.tags]).toEqual(
    isMerged ? [true, first, ["a", "b"]] : [false, second, ["b"]],
  );
});

test("recall finds what is relevant, and nothing else", () => {
  const { add, ask } = memory();
  const [types, pnpm, cents, folder, command, chinese, russian] = [
    add("For TS2322 type errors here, totals are plain numbers"),
    add("Use pnpm, never npm, to add dependencies"),
    add("Invoices are stored in cents"),
    add("Regenerate the client afterwards", { triggers: ["src/api/"] }),
    add("Postgres has to be up", { triggers: ["make check"], tags: ["database"] }),
    add("类型错误通常来自金额字段"),
    add("Миграции лежат рядом со схемой"),
  ].map(({ id }) => id);
  expect(ask("paint the fence")).toHaveLength(7);
  addFillers(add);

  expect(ask("fix type errors")).toEqual([types]);
  expect(ask("add the dayjs dependency")).toEqual([pnpm]);
  expect(ask("round the invoice")).toEqual([cents]);
  expect(ask("修复类型错误")).toEqual([chinese]);
  expect(ask("добавь миграцию")).toEqual([russian]);
  expect(ask("why does `make check` hang?")).toEqual([command]);
  expect(ask("tidy", { triggers: ["TS2322", "src/api/users.ts"] })).toEqual([folder, types]);
  expect(ask("invoice", { tags: ["database"], triggers: ["TS2322"] })).toEqual([types, command, cents]);

  for (const text of ["add a dark theme", "better error pages", "错误页面", '" OR * NEAR(', "", "make checkout faster"])
    expect(ask(text, { triggers: ["src/api-old/a.ts", "TS23220"] }), text).toEqual([]);
});

test("recall matches Japanese text, which has no spaces", () => {
  const { add, ask } = memory();
  const invoice = add("請求書の金額は整数で保存する").id;
  add("サーバーの再起動は手動で行う");
  addFillers(add);

  expect(ask("請求書の合計を修正")).toEqual([invoice]);
  expect(ask("ダークテーマを追加")).toEqual([]);
});

test("pinned learnings come first, then three others, within the budget", () => {
  const { store, add, ask } = memory();
  const ids = ["red", "green", "blue", "pink", "grey", "teal"].map((colour) => add(`Invoices are ${colour}`).id);
  const pin = reviseLearning(store, add("Be brief").id, { pinned: true }, "pinned").id;
  reviseLearning(store, ids[0], { state: "proven" }, "won");
  reviseLearning(store, ids[5], { state: "retired" }, "lost");
  add("Invoices are plum", { source: "improve" });
  addFillers(add);

  expect(ask("invoices")).toEqual([pin, ids[0], ids[4], ids[3]]);
  expect(ask("invoices", {}, 6)).toEqual([pin, ids[0]]);
  expect(add("Invoices are teal").state).toBe("retired");
});

test("a model's wider scope holds once a second project agrees, and the user's at once", () => {
  const { add, ask } = memory();
  add("Invoices are private");
  add("Invoices are private", { project: "/b" });
  const wide = add("Invoices need vitest", { scope: "team" });
  expect(ask("invoices", { project: "/c" })).toEqual([]);

  expect(add("Invoices need vitest", { project: "/b" })).toMatchObject({ id: wide.id, project: null });
  const users = add("Invoices are dated", { scope: "everywhere", source: "user" });
  expect(ask("invoices", { project: "/c" }).sort()).toEqual([wide.id, users.id]);
  expect(ask("invoices", { project: "/c", team: "writer" })).toEqual([users.id]);
});

test("only the user can add a forgotten learning again", () => {
  const { store, add, ask } = memory();
  deleteAndTombstone(store, add("Magpie totals are plain numbers in billing"));

  expect(ask("magpie totals")).toEqual([]);
  expect(JSON.stringify(store.sql("SELECT * FROM tombstones").all())).not.toMatch(/magpi/i);
  expect(add("In billing, the magpie totals are always plain numbers")).toBeUndefined();
  expect(add("Magpie totals are not plain numbers in billing")).toBeDefined();
  expect(add("Magpie totals are plain numbers in billing", { project: "/b" })).toBeDefined();
  expect(add("Magpie totals are plain numbers in billing", { source: "user" })).toBeDefined();
});

test("the least useful is evicted, and a record counts each attempt once", () => {
  const { store, add } = memory(3);
  const [users, good, bad] = [add("Mine", { source: "user" }), add("Good"), add("Bad")].map(({ id }) => id);
  recordExposure(store, 7, "1", [bad, users]);
  recordExposureOutcome(store, 7, "1", false);
  recordExposure(store, 7, "1", [bad, users, 99]);
  recordExposure(store, 7, "2", [users]);
  expect(listLearningsSeenBy(store, 7)).toEqual([users, bad]);
  expect(countExposures(store, users)).toEqual({ seen: 2, accepted: 0, rejected: 1 });

  add("Newest");
  expect([users, good, bad].filter((id) => findLearning(store, id))).toEqual([users, good]);
});

test("retracting a goal deletes the learnings that came only from it", () => {
  const { store, add } = memory();
  const ids = ["Alone", "Twice", "Pinned", "Edited"].map((text) => add(text).id);
  add("Twice", { sourceGoalId: 2 });
  reviseLearning(store, ids[2], { pinned: true }, "pinned");
  reviseLearning(store, ids[3], { text: "Changed" }, "edited");

  retractLearnings(store, 1);
  expect(ids.filter((id) => findLearning(store, id))).toEqual(ids.slice(1));
  retractLearnings(store, 2);
  expect(ids.filter((id) => findLearning(store, id))).toEqual(ids.slice(2));
});

test("each rollback goes one version further back", () => {
  const { store, add, ask } = memory();
  const { id } = add("Invoices are red", { source: "improve" });
  addFillers(add);
  reviseLearning(store, id, { state: "proven" }, "won");
  expect(reviseLearning(store, id, { text: "Receipts are red" }, "edited").state).toBe("unproven");

  expect([restorePreviousVersion(store, id).state, ask("invoices"), ask("receipts")]).toEqual(["proven", [id], []]);
  expect([restorePreviousVersion(store, id).state, ask("invoices")]).toEqual(["candidate", []]);
  expect(() => restorePreviousVersion(store, id)).toThrow("no earlier version");
  expect(listLearningVersions(store, id)).toHaveLength(5);
});
