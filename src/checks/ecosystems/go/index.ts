import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import type { DetectedCheck, Ecosystem } from "../../ecosystem.ts";
import { fileNamed, findFoldersWith, findProjectFolders, folderContains, qualifyCheckName } from "../../folders.ts";
import { inFolder, joinPath } from "../../parsing/shell.ts";
import { goBuild, goVet } from "./compiler.ts";
import { goTest, goTestRunner } from "./go-test.ts";
import { golangciLint } from "./golangci-lint.ts";
import { goGuard } from "./guard.ts";
import { goInstaller } from "./install.ts";

const CHECKS: DetectedCheck[] = [
  { name: "typecheck", kind: "typecheck", command: "go build -o /dev/null ./..." },
  { name: "lint", kind: "lint", command: "go vet ./..." },
  { name: "test", kind: "test", command: "go test ./..." },
];

const GOLANGCI_CONFIG = /^\.golangci\.(ya?ml|toml|json)$/;
// Its configuration can turn on fixing.
const GOLANGCI_LINT: DetectedCheck = { name: "golangci-lint", kind: "lint", command: "golangci-lint run --fix=false" };

export const go: Ecosystem = {
  name: "go",
  installer: goInstaller,
  readers: [goBuild, goVet, golangciLint, goTest],
  testRunners: [goTestRunner],
  findFormatter: async () => ({ command: "gofmt -w {files}", accepts: /\.go$/ }),
  guard: goGuard,

  files: {
    source: /\.go$/,
    tests: /_test\.go$/,
    manifests: fileNamed(/go\.(mod|work)/),
    locks: fileNamed(/go\.(work\.)?sum/),
    settings: fileNamed(/\.golangci\.\w+|staticcheck\.conf|go\.work|\.go-version/),
  },

  async detect({ paths, hasProgram }) {
    // `./...` does not enter nested modules, so each module gets its own checks.
    const modules = findProjectFolders(paths, /^go\.mod$/).sort((a, b) => a.length - b.length);
    const sources = paths.filter((path) => path.endsWith(".go"));

    return modules.flatMap((folder) => {
      const own = sources.filter((path) => modules.findLast((module) => folderContains(module, path)) === folder);
      const hasTests = own.some((path) => path.endsWith("_test.go"));
      // golangci-lint looks for its configuration in the parent folders too.
      const isLinted = findFoldersWith(paths, GOLANGCI_CONFIG).some((each) => folderContains(each, folder));
      const checks = isLinted && hasProgram("golangci-lint") ? [...CHECKS, GOLANGCI_LINT] : CHECKS;
      return checks
        .filter(({ kind }) => (kind === "test" ? hasTests : own.length > 0))
        .map((check) => ({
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
