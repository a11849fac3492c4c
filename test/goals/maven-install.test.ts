// Runs the real Maven against a mirror on loopback, which serves what .ci/toolchains downloaded.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { listInstalls } from "../../src/checks/install.ts";
import { runCheck } from "../../src/checks/run-check.ts";
import { findMissing } from "../../src/coordinator/setup/missing-dependencies.ts";
import { runInstalls } from "../../src/coordinator/setup/run-install.ts";
import { startSite } from "../support/registry.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { prepareChecks, TOOLCHAINS, testOutcomes } from "../support/toolchains.ts";

const DOWNLOADS = join(TOOLCHAINS, ".maven/.m2/repository");
const SUM = "src/main/java/shop/Sum.java";
const { files } = parseYaml(
  readFileSync(join(import.meta.dirname, "../../src/checks/ecosystems/maven/sample.yaml"), "utf8"),
);
const { signal } = new AbortController();

async function install(context, root, isServed = (_path) => true) {
  needs(context, `mvn --version && test -d '${DOWNLOADS}'`);
  const mirror = await startSite((path) =>
    isServed(path) && existsSync(DOWNLOADS + path) ? readFileSync(DOWNLOADS + path) : undefined,
  );
  const HOME = scratch({
    ".m2/settings.xml": `<settings><mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>${mirror.url}</url></mirror></mirrors></settings>`,
  });
  const options = { env: { HOME }, state: scratch() };
  const { workspaceConfig, tree, files: project } = await prepareChecks(root, options);
  const missing = await findMissing(await listInstalls(project), workspaceConfig, tree, signal);
  const result = await runInstalls(missing, tree, { workspaceConfig, hosts: [mirror.host], signal, record() {} });
  return { ...result, options };
}

const REAL_TOOL = { tags: "tools", timeout: 300_000 };

test("an install for a project that does not compile lets its tests run once it does", REAL_TOOL, async (context) => {
  const root = scratch({ ...files, [SUM]: "package shop; class Sum { broken }" });
  const { workspaceConfig, problem, options } = await install(context, root);
  expect(problem).toBeUndefined();

  put(root, { [SUM]: files[SUM] });
  const { tree, check } = await prepareChecks(root, options);
  const result = await runCheck(await check("test"), { workspaceConfig, tree, secrets: {}, signal });
  expect(testOutcomes(result).map((outcome) => outcome.split(" ")[0])).toEqual(["fail", "pass", "skip"]);
});

test("an install that cannot download a plugin fails, and names it", REAL_TOOL, async (context) => {
  const { problem } = await install(context, scratch(files), (path) => !path.includes("maven-resources-plugin"));
  expect(problem).toMatch(/failed:\n.*ERROR.*maven-resources-plugin.*$/);
});
