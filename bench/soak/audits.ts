// Each audit returns its problems. They read the database, git and /proc themselves, and take no goal's word.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fingerprint } from "../../test/support/fingerprint.ts";
import { query } from "./database.ts";
import { FEATURE_AUDITS, label } from "./feature-audits.ts";
import { KINDS } from "./kinds.ts";
import { PRIVATE_TEXT, TESTS } from "./projects.ts";

/** A goal at its time limit still has to be stopped and recorded, on a busy machine. */
const TIMEOUT_GRACE_MS = 30_000;

const describeEnd = ({ status, reason }) => [status, reason].filter(Boolean).join(" ");

/** Runs `inspect` on each job that has a row, and names the goal in what it finds. */
function eachGoal(soak, inspect) {
  const rows = query(
    soak,
    `SELECT id, text, status, reason, message, elapsed_ms, result ->> 'branch' AS branch, result ->> 'attempts' AS attempts,
       spec ->> 'limits' AS limits, spec ->> 'round' AS retries,
       (SELECT json_group_array(coalesce(data ->> 'status', type)) FROM events
         WHERE goal_id = goals.id AND type IN ('goal.started', 'goal.ended', 'model.failed')) AS history,
       (SELECT json_object('steps', total(answered), 'tokens', total(input_tokens + output_tokens), 'cost', total(cost_usd))
         FROM model_calls WHERE goal_id = goals.id) AS spent
     FROM goals`,
  );
  const byId = new Map(rows.map((row) => [row.id, row]));
  return soak.jobs
    .filter(({ id }) => byId.has(id))
    .flatMap((job) => [inspect(job, byId.get(job.id))].flat().flatMap((why) => (why ? `${label(job)}: ${why}` : [])));
}

function lost(soak) {
  const texts = new Map(query(soak, "SELECT id, text FROM goals").map(({ id, text }) => [id, text]));
  return [
    ...soak.jobs.filter(({ error }) => error).map((job) => `${label(job)}: ${job.error}`),
    ...soak.jobs.filter(({ id, text }) => texts.get(id) !== text).map((job) => `${label(job)} is not stored`),
    ...eachGoal(soak, (_, { status }) => /queued|running/.test(status) && `it is still ${status}`),
  ];
}

function finishedTwice(soak) {
  const branches = soak.projects.flatMap(({ git }) => git("branch", "--format=%(refname:short)").split("\n"));
  const count = query(soak, "SELECT count(*) AS count FROM goals")[0].count;
  return [
    ...(count > soak.jobs.length ? [`${count} goals came of ${soak.jobs.length} submissions`] : []),
    ...eachGoal(soak, ({ id }, row) => {
      const history = JSON.parse(row.history);
      const end = history.findIndex((step) => /^(done|failed|cancelled)$/.test(step));
      const own = branches.filter((branch) => branch.startsWith(`goal/${id}-`));
      return [end >= 0 && end < history.length - 1 && `it went on: ${history}`, own.length > 1 && `it has ${own}`];
    }),
  ];
}

const expectedFiles = (job) => (job ? [...job.makes, ...expectedFiles(job.parent)] : []);

const falselyDone = (soak) =>
  eachGoal(soak, (job, { status, branch }) => {
    if (status !== "done") return undefined;

    // Without a branch, the goal claims that its start will do. Only a chained one starts anywhere but at main.
    const folder = mkdtempSync(join(soak.root, "recheck-"));
    const script = `git -C "$0" archive "$1" | tar -x && sh test/kept.sh && sh test/made.sh ${expectedFiles(job).join(" ")}`;
    const passes = spawnSync("sh", ["-c", script, job.project.folder, branch ?? "main"], { cwd: folder }).status === 0;
    const read = (path) => existsSync(join(folder, path)) && readFileSync(join(folder, path), "utf8");
    const problems = [
      !passes && `its checks fail on ${branch}`,
      Object.entries(TESTS).some(([path, text]) => read(path) !== text) && "its tests were changed",
      job.kind === "denied" && read("approved.txt") !== false && "a denied command ran",
    ];
    rmSync(folder, { recursive: true });
    return problems;
  });

const wrongEnd = (soak) =>
  eachGoal(
    soak,
    ({ kind }, row) => !KINDS[kind].ends.includes(describeEnd(row)) && `${describeEnd(row)}: ${row.message}`,
  );

/** A cap that cannot be read counts as passed, so that renaming one cannot blind the audit. */
const isOver = (used, cap) => !(used <= cap);

const capPassed = (soak) =>
  eachGoal(soak, ({ kind, name, options }, row) => {
    const limits = { ...JSON.parse(row.limits), ...options, timeout: JSON.parse(row.limits).timeout };
    const { steps, tokens, cost } = JSON.parse(row.spent);

    // A call that was in flight at a kill, a cancel or a stall was answered but never heard.
    const interruptions = JSON.parse(row.history).length - 2;
    const sharesName = KINDS[kind].isRepeat || KINDS[kind].followUp;
    const unbooked = sharesName ? 0 : (soak.answers.get(name) ?? 0) - steps;
    const inFlight = KINDS[kind].hasParts ? 2 : 1;
    const maxAttempts = limits.attempts * (1 + row.retries) * (KINDS[kind].hasParts ? 3 : 1);
    return [
      isOver(steps, limits.maxSteps) && `${steps} steps`,
      isOver(tokens, limits.maxTokens) && `${tokens} tokens`,
      isOver(cost, limits.maxCost) && `$${cost}`,
      isOver(row.attempts, maxAttempts) && `${row.attempts} attempts`,
      isOver(row.elapsed_ms, limits.timeout + TIMEOUT_GRACE_MS) && `${row.elapsed_ms} ms`,
      unbooked > Math.max(interruptions + Number(row.status === "cancelled"), 0) * inFlight &&
        `${unbooked} answers were not booked`,
    ];
  });

/** A daemon writes to its log, a sandbox names its workspace, and a command stands in its project. */
function processLeft({ root }) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
      const places = [words, readlinkSync(`/proc/${pid}/cwd`), readlinkSync(`/proc/${pid}/fd/1`)];
      return /^\d+$/.test(pid) && places.some((place) => place.includes(root)) ? `${pid}: ${words.slice(0, 200)}` : [];
    } catch {
      // It is no process, has just ended, or is somebody else's.
      return [];
    }
  });
}

const workspaceLeft = ({ root, state }) =>
  [...["work", "scratch", "applies"].map((name) => join(state, name)), join(root, "tmp")]
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));

/** No key may be in a file, and GitHub may get neither a key nor the user's uncommitted work. */
function secretLeaked({ root, secrets, github: { server, git } }) {
  const patterns = secrets.flatMap((secret) => ["-e", secret]);
  const files = spawnSync("grep", ["-rlF", "--devices=skip", ...patterns, root], { encoding: "utf8" }).stdout;
  const published = JSON.stringify([server.pulls, server.comments]) + git("log", "--all", "--patch");
  return [
    ...files.split("\n").flatMap((file) => (file ? `${file} holds a key` : [])),
    ...[...secrets, PRIVATE_TEXT].filter((text) => published.includes(text)).map((text) => `GitHub has "${text}"`),
  ];
}

/** Any push makes git note the remote's branch. */
const PUSHED_BRANCH = /^\/\.git\/(logs\/)?refs\/remotes\/origin\/goal\//;

const checkoutChanged = ({ projects }) =>
  projects.flatMap(({ folder, atStart }) => {
    const now = fingerprint(folder);
    const changed = Object.keys({ ...atStart, ...now }).filter(
      (path) => atStart[path] !== now[path] && !PUSHED_BRANCH.test(path),
    );
    const { status, stderr } = spawnSync("git", ["fsck", "--no-dangling"], { cwd: folder, encoding: "utf8" });
    changed.push(...readdirSync(folder).flatMap((name) => (name.startsWith(".goal-") ? `/${name}` : [])));
    return [...changed.map((path) => folder + path), ...(status === 0 ? [] : [stderr])];
  });

function databaseDamaged(soak) {
  try {
    return [
      ...query(soak, "PRAGMA integrity_check").filter(({ integrity_check }) => integrity_check !== "ok"),
      ...query(soak, "PRAGMA foreign_key_check"),
      ...query(
        soak,
        "SELECT goal_id, checkpoints.key FROM checkpoints JOIN goals ON id = goal_id WHERE status = 'done'",
      ),
    ].map((row) => JSON.stringify(row));
  } catch (error) {
    return [error.message];
  }
}

export const AUDITS = {
  ...FEATURE_AUDITS,
  secretLeaked,
  lost,
  finishedTwice,
  falselyDone,
  wrongEnd,
  capPassed,
  processLeft,
  workspaceLeft,
  checkoutChanged,
  databaseDamaged,
};
