// A local GitHub that the real gh talks to, and a maintainer who comments, merges and closes there.
import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { findPaths } from "../../src/base/paths.ts";
import { wakeDaemon } from "../../src/operations/daemon-client/lifecycle.ts";
import { OUTAGE, PAGE, startGitHubServer, TOKEN } from "../../test/support/github-server.ts";
import { writeFiles } from "../support/scratch-project.ts";
import { waitFor } from "./commands.ts";
import { KINDS, REVISION } from "./kinds.ts";

/** Where .ci/toolchains puts gh. */
export const PROGRAMS = resolve("test/toolchains/.programs/bin");
const OUTAGE_SHARE = 0.01;
const LOST_RESPONSE_SHARE = 0.1;

export async function startGitHub(root, { share }) {
  const [bare, config] = [join(root, "site.git"), join(root, "gh")];
  const socket = join(config, "api.sock");
  writeFiles(config, { "config.yml": `http_unix_socket: ${socket}\n` });
  execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", bare]);

  const server = await startGitHubServer(socket, bare);
  const draw = (label) => share(`${label} ${server.requests.length}`);
  server.override = () => draw("outage") < OUTAGE_SHARE && OUTAGE;
  server.losesResponseTo = { test: (request) => request.startsWith("POST") && draw("lost") < LOST_RESPONSE_SHARE };
  return {
    server,
    git: (...args) => execFileSync("git", args, { cwd: bare, encoding: "utf8", maxBuffer: Infinity }).trim(),
    gitConfig: `[url "${bare}"]\ninsteadOf = ${PAGE}.git\n[protocol "https"]\nallow = never\n`,
    env: { GH_TOKEN: TOKEN, GH_CONFIG_DIR: config, GH_TELEMETRY: "false" },
  };
}

/** Takes a done goal's pull request to its end. `followRound` follows a revision that the daemon has queued. */
export async function reviewPullRequest(job, { database, github: { server }, random, followRound }) {
  const readRow = (id) =>
    database.prepare("SELECT *, following ->> 'question' AS question FROM pull_requests WHERE goal_id = ?").get(id);

  /** The daemon would wait from ten seconds to an hour before its next try or poll, so that time is brought forward. */
  const hurryUntil = (id, what, look) =>
    waitFor(what, async () => {
      const row = readRow(id);
      if (row?.status === "failed") throw new Error(`It did not reach its pull request: ${row.error}`);
      const found = look(row);
      if (found || !(row?.next_at > Date.now())) return found;

      database.prepare("UPDATE pull_requests SET next_at = ? WHERE goal_id = ?").run(Date.now(), id);
      await wakeDaemon(findPaths(process.env));
    });
  const waitForPush = (id) => hurryUntil(id, "the push", (row) => row?.status === "open" && row);

  const { url } = await waitForPush(job.id);
  const pull = server.pulls.find(({ html_url }) => html_url === url);
  job.pushedId = job.id;
  if (KINDS[job.kind].options.untilMerged) {
    const comment = (text) => server.addComment("comment", "maintainer", text, { number: pull.number });
    const findRound = () => database.prepare("SELECT id, text FROM goals WHERE revises_id = ?").get(job.pushedId);
    comment(REVISION);
    const round = await hurryUntil(job.id, "a round", findRound);
    await followRound(round);
    await waitForPush(round.id);

    // The goal has used its one round, so the daemon has to ask the user about this comment.
    job.pushedId = round.id;
    comment("And one more thing.");
    await hurryUntil(round.id, "a question", (row) => row?.question || findRound());
  }

  job.pullEnd = random.pick(`end ${job.name}`, ["merged", "closed"]);
  Object.assign(pull, { state: "closed", merged_at: job.pullEnd === "merged" ? new Date().toISOString() : null });
  await hurryUntil(job.pushedId, "the end of its pull request", (row) => row?.status !== "open");
}
