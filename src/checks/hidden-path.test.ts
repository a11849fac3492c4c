// @module-tag tools
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, type TestContext, test } from "vitest";
import { needs, scratch } from "../../test/support/scratch.ts";
import { linkPackages, prepareChecks } from "../../test/support/toolchains.ts";
import { SANDBOX } from "../../test/support/world.ts";
import { diagnoseSetupProblem } from "./diagnose.ts";
import { createDiagnosisContext } from "./diagnosis-context.ts";

beforeEach((context) => needs(context, SANDBOX));

async function project(context: TestContext) {
  const home = scratch({
    "data/a.json": "{}",
    "work/app/tsconfig.json": { compilerOptions: { lib: ["es5"], types: [], noEmit: true }, include: ["src"] },
    "work/app/src/deep/a.ts": 'export { a } from "../lib";',
    "work/lib/index.js": "",
    "work/app/package.json": { dependencies: { lib: "file:../lib" } },
    "work/app/test/reads.test.js": `require("node:test")("reads", () => require("fs").readFileSync(require("os").homedir() + "/data/a.json"));`,
  });
  const root = join(home, "work/app");
  linkPackages(context, root, ["typescript"]);
  symlinkSync("../../lib", join(root, "node_modules/lib"));
  symlinkSync(join(home, "data"), join(root, "fixtures"));

  const opened = await prepareChecks(root, { env: { HOME: home } });
  async function explain(command: string) {
    const cause = diagnoseSetupProblem(
      await opened.check(command),
      await opened.run(command),
      await createDiagnosisContext(opened),
    );
    return cause?.replaceAll(home, "~");
  }
  return explain;
}

test.for([
  ["node --test test/reads.test.js", "~/data/a.json"],
  ["test -f ~/data/a.json", "~/data/a.json"],
  [`node -e 'require("../" + "lib/index")'`, "~/work/lib/index.js"],
  [`node -e 'require("l" + "ib")'`, "~/work/lib"],
  ["cat fixtures/*.json || cat fixtures/a.json", "~/data/a.json"],
] as const)("`%s` fails on the hidden path %s", async ([command, path], context) => {
  const explain = await project(context);
  expect(await explain(command)).toContain(`needs ${path}, which the sandbox hides`);
});

test.for(["cat ~/data/never-written.json", "echo 'GET /home not found'; echo 'Logs go to /var/log'; false", "tsc"])(
  "`%s` fails for another reason",
  async (command, context) => {
    const explain = await project(context);
    expect(await explain(command)).toBeUndefined();
  },
);
