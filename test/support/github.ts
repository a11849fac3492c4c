import { readFileSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "./scratch.ts";
import { createDaemonWorld } from "./world.ts";

export const TOKEN = "scripted-token-0123456789";
const ADDRESS = "https://github.example/acme/site.git";

/** Creates a world whose origin is a local bare repository, with a fake `gh` on PATH. Git may not use HTTPS. */
export async function createGitHubWorld(options = {}) {
  const githubFolder = scratch({ "pulls.json": [] });
  const fakeGh = join(import.meta.dirname, "gh.mjs");
  put(githubFolder, { "bin/gh": `#!/bin/sh\nexec "${process.execPath}" "${fakeGh}" "${githubFolder}" "$@"\n` });

  const world = await createDaemonWorld({
    ...options,
    env: { PATH: `${githubFolder}/bin:${process.env.PATH}`, GH_TOKEN: TOKEN },
  });
  const bare = join(githubFolder, "site.git");
  world.git("init", "--quiet", "--bare", "--initial-branch=main", bare);
  world.git("config", "--global", `url.${bare}.insteadOf`, ADDRESS);
  world.git("config", "--global", "protocol.https.allow", "never");
  world.git("remote", "add", "origin", ADDRESS);
  world.git("push", "--quiet", "origin", "main");

  return {
    ...world,
    githubFolder,
    remote: (...args) => world.git("-C", bare, ...args).trim(),
    pulls: () => JSON.parse(readFileSync(join(githubFolder, "pulls.json"), "utf8")),
  };
}
