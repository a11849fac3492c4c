import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { readCase } from "./case.ts";

const REPO = { "repo/README.md": "" };
const SOUND = "goal: do it\nverify: test -f a\n";

test.each([
  [REPO, "has no case.yaml"],
  [{ "case.yaml": SOUND }, "has no repo/ folder"],
  [{ ...REPO, "case.yaml": "verify: test -f a\n" }, "`goal` is missing"],
  [{ ...REPO, "case.yaml": "goal: do it\n" }, "`verify` is missing"],
  [{ ...REPO, "case.yaml": "- goal\n" }, "must hold `key: value` lines"],
])("a case of %j is refused", (files, cause) => {
  expect(() => readCase(scratch(files))).toThrow(cause);
});

test.each([
  ["atempts: 2", /atempts.*attempts/],
  ["mustPass: maybe", /mustPass: "maybe" is not true or false\.$/],
  ["removes: ../outside", /removes: \.\.\/outside is no file of repo/],
  ["sourceGoalId: first", /sourceGoalId: "first" is not a whole number/],
  ["setup: ''", /setup: this must not be empty/],
  ["after: 1", /after: a trial has no other goal/],
])("`%s` is refused with its line", (line, cause) => {
  const folder = scratch({ ...REPO, "case.yaml": `${SOUND}${line}\n` });
  expect(() => readCase(folder)).toThrow(new RegExp(`case.yaml:3: ${cause.source}`));
});
