// Audits of what only some kinds of goal do. Like the others, they read git, the database and the servers themselves.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { query } from "./database.ts";
import { KINDS } from "./kinds.ts";
import { CALLERS, callerText, manifestText } from "./projects.ts";

export const label = ({ id, name }) => `goal ${id} (${name})`;

/** Runs `inspect` on each done job of these kinds, and names the goal in what it finds. */
const eachDone = ({ jobs }, isWanted, inspect) =>
  jobs
    .filter((job) => job.goal?.status === "done" && !job.error && isWanted(job))
    .flatMap((job) => inspect(job).flatMap((why) => (why ? `${label(job)}: ${why}` : [])));
const inProject = (type) => (job) => KINDS[job.kind].project === type;

const differs = (what, found, wanted) =>
  !isDeepStrictEqual(found, wanted) && `${what}: ${JSON.stringify(found)}, and not ${JSON.stringify(wanted)}`;
const lines = (text) => text.split("\n").filter(Boolean);
const outputs = ({ makes }) => makes.map((name) => `out/${name}.txt`);

function readResult({ project, goal }, path) {
  return spawnSync("git", ["show", `${goal.branch}:${path}`], { cwd: project.folder, encoding: "utf8" }).stdout;
}

/** The goal's commit must change exactly its outputs and `others`. */
function hasOtherChanges(job, others) {
  const changed = job.project.git("show", "--format=", "--name-only", job.goal.branch);
  return differs("changed files", lines(changed), [...outputs(job), ...others].sort());
}

function revisionWrong(soak) {
  const revisions = query(soak, "SELECT id, original_id FROM goals WHERE original_id IS NOT NULL");
  return eachDone(
    soak,
    ({ kind, original }) => KINDS[kind].followUp && !original,
    (job) => {
      const stored = revisions.filter(({ original_id }) => original_id === job.id).map(({ id }) => id);
      return [differs("revisions", stored, [soak.jobs.find(({ original }) => original === job)?.id])];
    },
  );
}

function pullRequestWrong(soak) {
  const { server, git } = soak.github;
  const published = soak.jobs.filter(({ options, original }) => options.pr && !original);
  const branches = lines(git("branch", "--format=%(refname:short)")).filter((branch) => branch !== "main");
  const changes = new Map(branches.map((branch) => [branch, lines(git("diff", "--name-only", "main", branch))]));

  return [
    ...(branches.length > published.length ? [`${published.length} goals pushed ${branches.length} branches`] : []),
    ...eachDone(
      soak,
      (job) => published.includes(job),
      (job) => {
        const pulls = server.pulls.filter(({ head }) => changes.get(head)?.includes(outputs(job)[0]));
        if (pulls.length !== 1) return [`it has ${pulls.length} pull requests`];

        const [{ head, number }] = pulls;
        const rounds = job.options.rounds ?? 0;
        const last = soak.jobs.find(({ id }) => id === job.pushedId);
        const replies = server.comments.filter((each) => each.number === number && each.user.login !== "maintainer");
        const rows = query(soak, `SELECT status FROM pull_requests WHERE goal_id IN (${job.id}, ${job.pushedId})`);
        return [
          differs("pushed files", changes.get(head), outputs(last).sort()),
          differs("commits", Number(git("rev-list", "--count", `main..${head}`)), 1 + rounds),
          differs("replies", replies.length, rounds),
          differs("records of its pull request", rows, [{ status: job.pullEnd }]),
        ];
      },
    ),
  ];
}

/** The model mends only two callers, so a rule has to mend each of the others, once. */
const ruleWrong = (soak) =>
  eachDone(soak, inProject("linted"), (job) => {
    const rules = query(
      soak,
      `SELECT state, findings FROM rules LEFT JOIN rule_uses ON rule_id = id AND goal_id = ${job.id}
       WHERE project = '${job.project.folder}'`,
    );
    const isCounted = ({ findings }) => findings === CALLERS.length || findings === CALLERS.length - 2;
    return [
      differs(
        "rules",
        rules.map(({ state }) => state),
        ["active"],
      ),
      !rules.every(isCounted) && `the rule's use is counted as ${rules.map(({ findings }) => findings)}`,
      ...CALLERS.map((path, index) => differs(path, readResult(job, path), callerText(index, true))),
      hasOtherChanges(job, CALLERS),
    ];
  });

/** A probe must report what is true, and nothing that it plants or takes out may reach the result. */
const probeWrong = (soak) =>
  eachDone(
    soak,
    ({ kind }) => kind === "padded" || kind === "tested",
    (job) => {
      const { faults, unexercised } = job.goal.receipt;
      if (job.kind === "padded")
        return [
          differs("hunks that no check misses", unexercised, [{ file: "extra.txt", line: 1 }]),
          hasOtherChanges(job, ["extra.txt"]),
        ];

      const { available, planted, caught, known, survived } = faults ?? {};
      const addsUp = caught > 0 && caught + known + survived <= planted && planted <= available;
      return [
        !addsUp && `its faults are ${JSON.stringify(faults)}`,
        hasOtherChanges(job, [`test/${job.name}.test.js`]),
      ];
    },
  );

/** The file in each kept package to which its install script adds a line. */
export const listInstallRecords = ({ state }) =>
  lines(String(spawnSync("find", [`${state}/projects`, "-path", "*/cache/installs/*", "-name", "runs"]).stdout));

function installWrong(soak) {
  const runs = listInstallRecords(soak);
  const unsound = runs.filter((file) => readFileSync(file, "utf8") !== "installed\n");

  return [
    ...(runs.length ? [] : ["no install was kept"]),
    ...unsound.map((file) => `${file} does not show one whole install`),
    ...eachDone(soak, inProject("dependent"), (job) => {
      const count = (type) => query(soak, `SELECT 1 FROM events WHERE goal_id = ${job.id} AND type = '${type}'`).length;
      const isAdding = job.kind === "adding";
      // An install is repeated only after an interruption. A new dependency needs a second one.
      const [installs, maxInstalls] = [count("setup.started"), count("goal.started") * (isAdding ? 2 : 1)];
      return [
        installs > maxInstalls && `it installed ${installs} times`,
        differs("approvals", count("approval.requested"), Number(isAdding)),
        isAdding && differs("package.json", readResult(job, "package.json"), manifestText("one", "two")),
        hasOtherChanges(job, isAdding ? ["package.json"] : []),
      ];
    }),
  ];
}

/** After each recovery the files are wholly as before or wholly as after, and the database says which. */
const applyNotWhole = (soak) =>
  eachDone(
    soak,
    ({ kind }) => KINDS[kind].isApplied,
    ({ sightings, appliedFiles, project }) =>
      sightings.map(({ when, isApplied, mustBeApplied = isApplied, files }) => {
        if (isApplied !== mustBeApplied) return `${when} was not recorded`;
        const wanted = isApplied ? appliedFiles : project.atStart;
        const wrong = Object.keys({ ...wanted, ...files }).filter((path) => wanted[path] !== files[path]);
        return wrong.length > 0 && `${when} left the wrong ${wrong}`;
      }),
  );

export const FEATURE_AUDITS = { revisionWrong, pullRequestWrong, ruleWrong, probeWrong, installWrong, applyNotWhole };
