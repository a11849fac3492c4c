// @module-tag tools
// Go and Cargo keep the downloads of all folders in one store, which an install replaces.
import { exec, execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { startSite } from "../../../test/support/registry.ts";
import { needs, put, scratch } from "../../../test/support/scratch.ts";
import { prepareChecks } from "../../../test/support/toolchains.ts";
import { findRegistries } from "../../workspace/network/registries.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { createInstallPort } from "./install.ts";

function archive(format, prefix, files) {
  const script = `git init -q && git add . && git archive --format=${format} --prefix=${prefix}/ $(git write-tree)`;
  return execFileSync("sh", ["-c", script], { cwd: scratch(files) });
}

const go = {
  needed: "go version",
  download: "go mod tidy",
  resolve: "go list -deps ./...",
  userFiles: (url) => ({ ".config/go/env": `GOPROXY=${url}\nGOSUMDB=off\nGOFLAGS=-modcacherw\n` }),
  source: (name, dependency) => ({
    "go.mod": `module example.com/${name}\n\ngo 1.21\n${dependency ? `\nrequire example.com/${dependency} v1.0.0\n` : ""}`,
    "lib.go": `package ${name}\n${dependency ? `import _ "example.com/${dependency}"\n` : ""}`,
  }),
  publish: (name) => ({
    [`/example.com/${name}/@v/v1.0.0.info`]: '{"Version":"v1.0.0"}',
    [`/example.com/${name}/@v/v1.0.0.mod`]: go.source(name)["go.mod"],
    [`/example.com/${name}/@v/v1.0.0.zip`]: archive("zip", `example.com/${name}@v1.0.0`, go.source(name)),
  }),
};

const cargo = {
  needed: "cargo --version",
  download: "cargo fetch",
  resolve: "cargo tree",
  userFiles: (url) => ({
    ".cargo/config.toml": `[source.crates-io]\nreplace-with = "local"\n[source.local]\nregistry = "sparse+${url}/"\n`,
  }),
  source: (name, dependency) => ({
    "Cargo.toml": `[package]\nname = "${name}"\nversion = "1.0.0"\n[dependencies]\n${dependency ? `${dependency} = "1"\n` : ""}`,
    "src/lib.rs": "",
  }),
  publish(name, url) {
    const crate = archive("tar.gz", `${name}-1.0.0`, cargo.source(name));
    const cksum = createHash("sha256").update(crate).digest("hex");
    return {
      "/config.json": JSON.stringify({ dl: url }),
      [`/3/${name[0]}/${name}`]: JSON.stringify({ name, vers: "1.0.0", deps: [], features: {}, cksum }),
      [`/${name}/1.0.0/download`]: crate,
    };
  },
};

describe.for(Object.entries({ go, cargo }))("a new store of %s", ([, tool]) => {
  /** A project with the folders `api` and `cli`. The user has downloaded only what `api` needs. */
  async function createProject(dependencyOfCli) {
    const { url } = await startSite((path) => served[path]);
    const served = { ...tool.publish("one", url), ...tool.publish("two", url) };
    const [root, state, home] = [scratch(), scratch(), scratch(tool.userFiles(url))];
    const download = (folder, HOME) =>
      promisify(exec)(tool.download, { cwd: join(root, folder), env: { ...process.env, HOME } });

    put(join(root, "api"), tool.source("api", "one"));
    put(join(root, "cli"), tool.source("cli", dependencyOfCli));
    await download("api", home);
    // This writes the lock file, and leaves the user's store as it is.
    await download("cli", scratch(tool.userFiles(url)));

    const snapshot = () => prepareChecks(root, { state, env: { HOME: home } });
    const { workspaceConfig, tree: start, files } = await snapshot();
    const registries = findRegistries({ env: workspaceConfig.env, secrets: {}, project: root });
    const signal = new AbortController().signal;
    const port = await createInstallPort({
      workspaceConfig: { ...workspaceConfig, registries },
      start,
      files,
      mayInstall: true,
      dependencyGate: { decide: async () => "install" },
      hosts: [],
      signal,
      record() {},
    });

    /** Installs for the files as they are now, and resolves the dependencies of both folders offline. */
    async function resolveBoth() {
      const { workspaceConfig, tree, problem } = await port.install((await snapshot()).tree);
      expect(problem).toBeUndefined();
      return Workspace.with(workspaceConfig, tree, { purpose: "checks", signal }, (workspace) =>
        workspace.run(`cd api && ${tool.resolve} && cd ../cli && ${tool.resolve}`, { timeoutMs: 60_000, signal }),
      );
    }
    return { root, resolveBoth };
  }
  const RESOLVED = { exitCode: 0, output: expect.stringMatching(/\bone\b.*\btwo\b/s) };

  test("also serves the folder that lacked nothing", async (context) => {
    needs(context, tool.needed);
    const { resolveBoth } = await createProject("two");
    expect(await resolveBoth()).toMatchObject(RESOLVED);
  });

  test("also serves the folder to which a change added nothing", async (context) => {
    needs(context, tool.needed);
    const { root, resolveBoth } = await createProject();
    put(join(root, "cli"), tool.source("cli", "two"));
    expect(await resolveBoth()).toMatchObject(RESOLVED);
  });
});
