import { existsSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { findPaths } from "../../src/base/paths.ts";
import { wakeDaemon } from "../../src/operations/daemon-client/lifecycle.ts";
import { openStore } from "../../src/state/store/store.ts";
import { eventually, runSql } from "./daemon.ts";
import { PAGE, startGitHubServer, TOKEN } from "./github-server.ts";
import { needs, put, scratch } from "./scratch.ts";
import { createDaemonWorld } from "./world.ts";

export * from "./github-server.ts";

/** Where .ci/toolchains puts gh and actionlint. */
export const PROGRAMS = join(import.meta.dirname, "../toolchains/.programs/bin");

/** Gives a world an origin, which is a local bare repository that git reaches in place of `address`. */
export function addRemote(world, address) {
  const bare = join(scratch(), "site.git");
  world.git("init", "--quiet", "--bare", "--initial-branch=main", bare);
  world.git("config", "--global", `url.${bare}.insteadOf`, address);
  world.git("config", "--global", "protocol.https.allow", "never");
  world.git("remote", "add", "origin", address);
  world.git("push", "--quiet", "--set-upstream", "origin", "main");

  const clone = join(world.root, "teammate");
  return {
    ...world,
    bare,
    remote: (...args) => world.git("-C", bare, ...args).trim(),
    /** Pushes a commit from another clone, and returns its hash. */
    pushAsTeammate(branch, files) {
      const git = (...args) => world.git("-C", clone, ...args).trim();
      if (!existsSync(clone)) world.git("clone", "--quiet", bare, clone);
      git("fetch", "--quiet");
      git("checkout", "--quiet", "--detach", `origin/${branch}`);
      put(clone, files);
      git("add", "--all");
      git("commit", "--quiet", "--message=A teammate's work");
      git("push", "--quiet", "origin", `HEAD:${branch}`);
      return git("rev-parse", "HEAD");
    },
  };
}

/** Creates a world whose origin is on GitHub, which the real gh reaches at a local server. */
export async function createGitHubWorld(context, options = {}) {
  needs(context, `${PROGRAMS}/gh --version`);
  const config = scratch();
  const socket = join(config, "api.sock");
  put(config, { "config.yml": `http_unix_socket: ${socket}\n` });

  const env = {
    PATH: `${PROGRAMS}:${process.env.PATH}`,
    GH_TOKEN: TOKEN,
    GH_CONFIG_DIR: config,
    GH_TELEMETRY: "false",
  };
  const world = addRemote(await createDaemonWorld({ ...options, env }), `${PAGE}.git`);
  const github = await startGitHubServer(socket, world.bare);
  onTestFinished(github.close);

  const findNextPoll = () => {
    const store = openStore(world.state);
    const time = store.sql("SELECT min(next_at) FROM pull_requests WHERE status IN ('open', 'pending')").pluck().get();
    store.close();
    return time;
  };
  return {
    ...world,
    github,
    findNextPoll,
    /** Has the daemon look at its pull requests now, and waits until it has. */
    async poll() {
      runSql(world, "UPDATE pull_requests SET next_at = 1");
      await wakeDaemon(findPaths(world.env));
      await eventually(findNextPoll).not.toBe(1);
    },
  };
}
