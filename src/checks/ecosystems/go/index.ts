import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import type { DetectedCheck, Ecosystem } from "../../ecosystem.ts";
import { fileNamed, findProjectFolders, folderContains, qualifyCheckName } from "../../folders.ts";
import { inFolder, joinPath } from "../../parsing/shell.ts";
import { goBuild, goVet } from "./compiler.ts";
import { goTest, goTestRunner } from "./go-test.ts";
import { goGuard } from "./guard.ts";
import { goInstaller } from "./install.ts";

const CHECKS: DetectedCheck[] = [
  { name: "typecheck", kind: "typecheck", command: "go build -o /dev/null ./..." },
  { name: "lint", kind: "lint", command: "go vet ./..." },
  { name: "test", kind: "test", command: "go test ./..." },
];

export const go: Ecosystem = {
  name: "go",
  installer: goInstaller,
  readers: [goBuild, goVet, goTest],
  testRunner: goTestRunner,
  guard: goGuard,

  files: {
    source: /\.go$/,
    tests: /_test\.go$/,
    manifests: fileNamed(/go\.(mod|work)/),
    locks: fileNamed(/go\.(work\.)?sum/),
    settings: fileNamed(/\.golangci\.\w+|staticcheck\.conf|go\.work|\.go-version/),
  },

  async detect({ paths }) {
    // `./...` does not enter nested modules, so each module gets its own checks.
    const modules = findProjectFolders(paths, /^go\.mod$/).sort((a, b) => a.length - b.length);
    const sources = paths.filter((path) => path.endsWith(".go"));

    return modules.flatMap((folder) => {
      const own = sources.filter((path) => modules.findLast((module) => folderContains(module, path)) === folder);
      const hasTests = own.some((path) => path.endsWith("_test.go"));
      return CHECKS.filter(({ kind }) => (kind === "test" ? hasTests : own.length > 0)).map((check) => ({
        ...check,
        name: qualifyCheckName(check.name, folder, modules),
        command: inFolder(folder, check.command),
      }));
    });
  },

  dependencyPaths: (paths) =>
    findProjectFolders(paths, /^go\.mod$/)
      .map((folder) => joinPath(folder, "vendor"))
      .filter((vendor) => !paths.some((path) => folderContains(vendor, path))),

  // Go's build cache is keyed by content, so workspaces can share it.
  env: ({ cache }) => ({ GOCACHE: join(cache, "go-build") }),

  commandEnv: (run): Environment => (run.network ? {} : { GOPROXY: "off" }),
};
