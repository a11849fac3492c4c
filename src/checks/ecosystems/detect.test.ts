import { describe, expect, test } from "vitest";
import { fakeProjectFiles } from "../../../test/support/toolchains.ts";
import { listProjectChecks } from "../select-checks.ts";

const PROGRAMS = ["make", "cmake", "mvn", "gradle", "npm"];

async function testCommands(files, programs = PROGRAMS) {
  const checks = await listProjectChecks(fakeProjectFiles(files, { programs }), {});
  return checks.filter(({ kind }) => kind === "test").map(({ command }) => command);
}

const ci = (run, more = {}) => ({ ".github/workflows/ci.yml": { jobs: { test: { steps: [{ run, ...more }] } } } });
const CTEST = expect.stringContaining("ctest --test-dir");
const MAVEN = "mvn --batch-mode --fail-at-end test";
const GRADLE = "gradle test --continue";

describe("CMake beside a Makefile", () => {
  const files = { "CMakeLists.txt": "project(a)\nenable_testing()\n", Makefile: "test:\n\t./demo\n" };

  test.for([
    ["there is no CI", {}, CTEST],
    ["CI runs the Makefile that CMake writes", ci("mkdir build\ncd build\ncmake ..\nmake test"), CTEST],
    ["CI runs CMake from a script", { ...ci("make test && sh ci/run.sh"), "ci/run.sh": "ctest" }, CTEST],
    ["CI runs only make", ci("sudo apt-get install cmake\n# cmake .\nmake -j2 test"), "make test"],
    ["GitLab runs only make", { ".gitlab-ci.yml": "unit:\n  script:\n    - make test\n" }, "make test"],
    ["CI runs make in another folder", ci("make test", { "working-directory": "docs" }), CTEST],
    ["the workflow is broken", { ".github/workflows/ci.yml": "a: &a [*a]\nrun: {" }, CTEST],
    ["CMake has no tests", { "CMakeLists.txt": "project(a)\n# enable_testing()\n" }, "make test"],
  ])("when %s", async ([, more, expected]) => {
    expect(await testCommands({ ...files, ...more })).toEqual([expected]);
  });

  test("a missing cmake does not make the other candidate the real one", async () => {
    expect(await testCommands({ ...files, ...ci("cmake . && ctest") }, ["make"])).toEqual([CTEST]);
  });
});

test("CMake's options for tests are turned on, and no others", async () => {
  const options = ["A_BUILD_TESTS", "$" + "{PROJECT_NAME}_TESTING", "A_DISABLE_TESTS", "A_FUZZ_TESTS", "USE_LATEST"];
  options.push("A_WITHOUT_TESTS", "A_DONT_BUILD_TESTS", "EXCLUDE_TESTS");
  const list = `project(a)\n${options.map((name) => `option(${name} "Build (some) tests" OFF)\n`).join("")}include(CTest)`;
  const [command] = await testCommands({ "CMakeLists.txt": list });
  expect(command.match(/-D\S+/g)).toEqual(["-DA_BUILD_TESTS=ON", "-Da_TESTING=ON"]);
});

test.for([
  [{}, PROGRAMS, MAVEN],
  [ci("./gradlew check"), PROGRAMS, GRADLE],
  [{ ...ci("mvn verify"), gradlew: "" }, ["java"], MAVEN],
  [{ gradlew: "" }, ["java"], "./gradlew test --continue"],
  [{ mvnw: "" }, [], "./mvnw --batch-mode --fail-at-end test"],
])("Maven beside Gradle, with %j and %j", async ([more, programs, expected]) => {
  const files = { "pom.xml": "", "build.gradle": "", "src/test/java/ATest.java": "" };
  expect(await testCommands({ ...files, ...more }, programs)).toEqual([expected]);
});

test("a build beside another language counts only if it is in use", async () => {
  const files = {
    "package.json": { scripts: { test: "jest" } },
    "api/pom.xml": "",
    "api/src/test/java/ATest.java": "",
  };
  const both = ["npm test", `cd api && ${MAVEN}`];

  expect(await testCommands(files)).toEqual(both);
  expect(await testCommands({ ...files, ...ci("npm test; mvn -f api test") })).toEqual(both);
  expect(await testCommands({ ...files, ...ci("npm test") })).toEqual(["npm test"]);
  expect(await testCommands({ ...files, "api/mvnw": "" }, ["npm"])).toEqual(["npm test"]);
});

test("an Android build is not detected", async () => {
  const files = { "build.gradle": "", "app/src/main/AndroidManifest.xml": "", "app/src/test/java/ATest.java": "" };
  expect(await testCommands(files)).toEqual([]);
});

test.for([
  ["npm run test:unit", "npm run test:unit"],
  ["npx vitest run --coverage", "npm run test:unit"],
  ["npm test && npm run test:unit", "npm test"],
  ["npm publish", "npm test"],
])("of two package scripts, CI's `%s` chooses `%s`", async ([run, expected]) => {
  const files = { "package.json": { scripts: { test: "node demo.js", "test:unit": "vitest run" } } };
  expect(await testCommands({ ...files, ...ci(run) })).toEqual([expected]);
});

test("`make check` is a test when CI runs it instead of `make test`", async () => {
  const Makefile = "test:\n\t./demo\ncheck: unit\nunit:\n\t./unit\n";
  expect(await testCommands({ Makefile })).toEqual(["make test"]);
  expect(await testCommands({ Makefile, ...ci("make check") })).toEqual(["make test", "make check"]);
});

test("a binding's tests do not replace the `make test` that CI runs", async () => {
  const files = { Makefile: "test:\n\t./unit\n", "js/package.json": { scripts: { test: "jest" } } };
  expect(await testCommands({ ...files, ...ci("make test") })).toEqual(["cd js && npm test", "make test"]);
});
