import { availableParallelism } from "node:os";
import type { DetectedCheck, Ecosystem, ProjectFiles } from "../../ecosystem.ts";
import { fileNamed, findProjectFolders, folderContains, outermostFolders, qualifyCheckName } from "../../folders.ts";
import { inFolder, joinPath } from "../../parsing/shell.ts";
import { cmakeGuard } from "./guard.ts";
import { CMAKE_FILE, type CmakeCommand, readCommands } from "./lists.ts";
import { cmakeBuild, ctest } from "./readers.ts";

const ADDS_TESTS = /^(enable_testing|add_test|\w+_discover_tests)$/;
/** An option such as `SHOP_WITHOUT_TESTS` turns the tests off. */
const NEGATIVE_OPTION = /DISABLE|SKIP|WITHOUT|EXCLUDE|OMIT|(^|_)(NO|NOT|DONT)_/i;
const TEST_OPTION = /^(?!.*(FUZZ|PERF|BENCH|INTEGRATION|INSTALL|SYSTEM))\w*(?<![a-z])(UNIT)?TEST(S|ING)?$/i;

export const cmake: Ecosystem = {
  name: "cmake",
  ciPattern: /cmake|\bctest\b/,
  readers: [cmakeBuild, ctest],
  guard: cmakeGuard,

  files: {
    source: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
    manifests: fileNamed(/vcpkg\.json|conanfile\.(txt|py)/),
    settings: fileNamed(/CMake(User)?Presets\.json|CTest(Config|Custom)\.cmake(\.in)?/),
  },

  async detect(project) {
    const folders = outermostFolders(findProjectFolders(project.paths, /^CMakeLists\.txt$/));
    const checks: DetectedCheck[] = [];

    for (const folder of folders) {
      const top = readCommands((await project.read(joinPath(folder, "CMakeLists.txt"))) ?? "");
      // A list without `project` is a part of some other build.
      if (!top.some(({ name }) => name === "project")) continue;

      // The build folder is outside the project, so that a build leaves nothing in the result.
      const output = `"\${TMPDIR:-/tmp}/${qualifyCheckName("cmake-build", folder, folders).replace(/[^\w-]/g, "_")}"`;
      const build = `${["cmake -S . -B", output, ...listTestSwitches(top)].join(" ")} && cmake --build ${output}`;
      const add = (kind: DetectedCheck["kind"], command: string) =>
        checks.push({ name: qualifyCheckName(kind, folder, folders), kind, command: inFolder(folder, command) });

      add("build", build);
      if (await hasTests(project, folder)) add("test", `${build} && ctest --test-dir ${output} --output-on-failure`);
    }
    return checks;
  },

  env: () => ({ CMAKE_BUILD_PARALLEL_LEVEL: String(availableParallelism()) }),
};

async function hasTests(project: ProjectFiles, folder: string): Promise<boolean> {
  const lists = project.paths.filter((path) => CMAKE_FILE.test(path) && folderContains(folder, path));
  for (const path of lists) if (readCommands((await project.read(path)) ?? "").some(addsTests)) return true;
  return false;
}

const addsTests = ({ name, args }: CmakeCommand) =>
  ADDS_TESTS.test(name) || (name === "include" && args[0] === "CTest");

/** Many projects build their tests only on request, as with `option(SHOP_BUILD_TESTS "…" OFF)`. */
function listTestSwitches(commands: CmakeCommand[]): string[] {
  const [projectName = ""] = commands.find(({ name }) => name === "project")?.args ?? [];
  const switches = commands
    .filter(({ name, args }) => /^(cmake_dependent_)?option$/.test(name) && !/^(ON|TRUE|YES|1)$/i.test(args[2] ?? ""))
    .map(({ args: [option = ""] }) => option.replace(/\$\{PROJECT_NAME\}/, projectName))
    .filter((option) => TEST_OPTION.test(option) && !NEGATIVE_OPTION.test(option));
  return [...new Set(switches)].map((option) => `-D${option}=ON`);
}
