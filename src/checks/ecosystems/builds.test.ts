// Runs the detected checks of CMake, Maven and Gradle on their sample projects.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { needs, put, scratch } from "../../../test/support/scratch.ts";
import { findingLocations, prepareChecks, TOOLCHAINS, testOutcomes } from "../../../test/support/toolchains.ts";
import { explainInconclusive } from "../conclusive.ts";

const sampleFiles = (name) => parseYaml(readFileSync(join(import.meta.dirname, name, "sample.yaml"), "utf8")).files;
const REAL_TOOL = { tags: "tools", timeout: 180_000 };

test("CTest gives tests by name, and the compiler gives findings", REAL_TOOL, async (context) => {
  needs(context, "cmake --version");
  const files = sampleFiles("cmake");
  const { run, check } = await prepareChecks(scratch(files));
  const result = await run("test");

  expect(testOutcomes(result)).toEqual([
    "fail null absent",
    "fail null adds",
    "pass null adds_zero",
    "skip null later",
  ]);
  expect(explainInconclusive(await check("test"), result)).toContain('fails in "adds", which may have stopped');

  const broken = await (await prepareChecks(scratch({ ...files, "add.c": "int add() { return a; }\n" }))).run("test");
  expect(findingLocations(broken)).toEqual(["add.c:1 "]);
  expect(broken.stoppedEarly).toBe(true);
});

test(
  "Maven uses what a mirror downloaded, and tests a module that depends on a failing one",
  REAL_TOOL,
  async (context) => {
    const downloads = join(TOOLCHAINS, ".maven/.m2");
    needs(context, `mvn --version && test -d '${downloads}'`);
    const HOME = scratch();
    cpSync(downloads, join(HOME, ".m2"), { recursive: true });
    put(HOME, { ".m2/repository/junit/junit/4.13.2/_remote.repositories": "junit-4.13.2.jar>mirror=\n" });

    const { "pom.xml": pom, ...sources } = sampleFiles("maven");
    const core = "<dependency><groupId>shop</groupId><artifactId>core</artifactId><version>1</version></dependency>";
    const named = (name) => pom.replace("<artifactId>shop<", `<artifactId>${name}<`);
    const root = scratch({
      "pom.xml": pom.replace(
        "</version>",
        "$&<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>",
      ),
      "core/pom.xml": named("core"),
      ...Object.fromEntries(Object.entries(sources).map(([path, text]) => [`core/${path}`, text])),
      "app/pom.xml": named("app").replace("<dependencies>", `$&${core}`),
      "app/src/test/java/AppTest.java": "public class AppTest { @org.junit.Test public void starts() {} }\n",
    });
    const result = await (await prepareChecks(root, { env: { HOME } })).run("test");

    expect(result).toMatchObject({ passed: false, exitCode: 1, stoppedEarly: false });
    expect(result.tests.map(({ status, name }) => `${status} ${name}`).sort()).toEqual([
      "fail shop.SumTest > adds",
      "pass AppTest > starts",
      "pass shop.SumTest > addsZero",
      "skip shop.SumTest > later",
    ]);
  },
);

test.for(["auto", "off"])("Gradle's wrapper gets a home of its own, with sandbox: %s", async (sandbox) => {
  const dist = "wrapper/dists/gradle-9-bin/hash";
  const HOME = scratch({
    [`.gradle/${dist}/gradle-9/version`]: "nine\n",
    ".gradle/caches/modules-2/junit": "downloaded\n",
    ".gradle/gradle.properties": "password=made-up\n",
  });
  // Stands in for the wrapper, which locks its distribution even when that is already there.
  const gradlew = `#!/bin/sh
cd "$GRADLE_USER_HOME" && touch ${dist}/gradle-9-bin.zip.lck
echo "$@"; cat ${dist}/gradle-9/version "$GRADLE_RO_DEP_CACHE/modules-2/junit" gradle.properties 2>/dev/null`;
  const { run } = await prepareChecks(scratch({ ...sampleFiles("gradle"), gradlew }), { sandbox, env: { HOME } });

  expect((await run("test")).output).toBe("--offline test --continue\nnine\ndownloaded\n");
  expect(readdirSync(join(HOME, ".gradle", dist))).toEqual(["gradle-9"]);
});
