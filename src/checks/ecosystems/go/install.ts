import { findProjectFolders } from "../../folders.ts";
import type { Dependency, FolderInstall, Installer } from "../../install.ts";
import { joinPath } from "../../parsing/shell.ts";

// Go says "downloading" before it finds that it cannot. The error after that varies.
export const goInstaller: Installer = {
  runtime: "go",
  missingSign: /^go: downloading |GOPROXY=off/m,

  async plan(project) {
    const installs: FolderInstall[] = [];
    for (const folder of findProjectFolders(project.paths, /^go\.mod$/)) {
      // Go reads a vendor folder in place of the downloaded modules.
      const vendored = joinPath(folder, "vendor/modules.txt");
      if (project.paths.includes(vendored) || project.isInstalled(vendored)) continue;

      const text = (await project.read(joinPath(folder, "go.mod"))) ?? "";
      installs.push({
        folder,
        command: "go mod download",
        update: "go mod tidy",
        add: "go get",
        declared: listRequired(text),
        isPresent: !/^require\b/m.test(text) || {
          probe: "! go list -deps -test ./... 2>&1 | grep -qE '^go: downloading |GOPROXY=off'",
        },
        store: { variable: "GOMODCACHE" },
        requiredLock: joinPath(folder, "go.sum"),
      });
    }
    return installs;
  },
};

/** The modules that the project itself imports. Go adds the indirect ones. */
function listRequired(goMod: string): Dependency[] {
  const lines = [...goMod.matchAll(/^require\s*(?:\(([\s\S]*?)^\)|(.*))/gm)].flatMap(([, block, line]) =>
    (block ?? line ?? "").split("\n"),
  );
  return lines.flatMap((line) => {
    const [, name, version] = /^\s*([^\s/]\S*)\s+(v\S+)/.exec(line) ?? [];
    return name && !line.includes("// indirect") ? { name, spec: `${name}@${version}` } : [];
  });
}
