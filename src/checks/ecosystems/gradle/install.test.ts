import { expect, test } from "vitest";
import { fakeProjectFiles } from "../../../../test/support/toolchains.ts";
import { listInstalls } from "../../install.ts";

const plan = async (files) => (await listInstalls(fakeProjectFiles({ "settings.gradle": "", ...files })))[0];

test.for([
  ["build.gradle", "dependencies { api 'a.b:c:1.0'\n  // api 'a.b:old:1'\n  api project(':core') }", "a.b:c@1.0"],
  ["build.gradle", "dependencies { api group: 'a.b', name: 'c', version: '2' }", "a.b:c@2"],
  ["app/build.gradle.kts", 'val v = "3"\ndependencies { api("a:b:$v"); api("a:managed") }', "a:b@3 a:managed"],
  ["build.gradle.kts", 'plugins { id("java"); id("a.plugin") version "4" }', "a.plugin@4"],
  [
    "gradle/libs.versions.toml",
    `[versions]\nv = "5"\n[libraries]\nb = "a:b:1"\nc = { module = "a:c", version.ref = "v" }
d = { group = "a", name = "d", version = "6" }\n[plugins]\ne = { id = "a.e", version.ref = "v" }`,
    "a:b@1 a:c@5 a:d@6 a.e@5",
  ],
])("the dependencies in %s are read: %j", async ([path, text, specs]) => {
  expect((await plan({ [path]: text })).declared.map(({ spec }) => spec).join(" ")).toBe(specs);
});

test("locks are written only in a project that has them", async () => {
  expect((await plan({})).update).toBe("gradle test");
  expect((await plan({ "app/gradle.lockfile": "" })).update).toBe("gradle test --write-locks");
});
