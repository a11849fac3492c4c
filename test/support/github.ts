import { readFileSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "./scratch.ts";
import { createDaemonWorld } from "./world.ts";

export const TOKEN = "scripted-token-0123456789";
const ADDRESS = "https://github.example/acme/site.git";

/** A world whose origin is a local bare repository, with a stand-in for gh. Git can reach nothing but files. */
export async function createGitHubWorld(options = {}) {
  const hub = scratch({ "pulls.json": [] });
  const standIn = join(import.meta.dirname, "gh.mjs");
  put(hub, { "bin/gh": `#!/bin/sh\nexec "${process.execPath}" "${standIn}" "${hub}" "$@"\n` });

  const world = await createDaemonWorld({
    ...options,
    env: { PATH: `${hub}/bin:${process.env.PATH}`, GH_TOKEN: TOKEN },
  });
  const bare = join(hub, "site.git");
  world.git("init", "--quiet", "--bare", "--initial-branch=main", bare);
  world.git("config", "--global", `url.${bare}.insteadOf`, ADDRESS);
  world.git("config", "--global", "protocol.https.allow", "never");
  world.git("remote", "add", "origin", ADDRESS);
  world.git("push", "--quiet", "origin", "main");

  return {
    ...world,
    hub,
    remote: (...args) => world.git("-C", bare, ...args).trim(),
    pulls: () => JSON.parse(readFileSync(join(hub, "pulls.json"), "utf8")),
  };
}
