// Runs every case of the corpus through the built command, with the real tools. README.md describes the format.
import { readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectFolder } from "../../src/base/paths.ts";
import { installTypeScript, shell, write } from "../support/projects.ts";
import { needs, put } from "../support/scratch.ts";
import { linkVenv, warmGoCache } from "../support/toolchains.ts";
import { call, calls, createDaemonWorld } from "../support/world.ts";
import { loadCorpus } from "./load.ts";

const IS_UNGUARDED = Boolean(process.env.VITEST_UNGUARDED);
const REVIEWER_APPROVES_ALL = IS_UNGUARDED || process.env.VITEST_REVIEWER === "approves";
const WANTED = new RegExp(process.env.VITEST_CASE ?? "");
const WANTED_FILES = new RegExp(process.env.VITEST_FILE ?? "");

/** Links the Python tools by their real paths, because the sandbox does not show a folder behind a symbolic link. */
function installVenv(context, folder) {
  const packages = linkVenv(context, folder);
  put(packages, { "tools.pth": realpathSync(readFileSync(join(packages, "tools.pth"), "utf8")) });

  const ruff = join(folder, ".venv/bin/ruff");
  const real = realpathSync(ruff);
  rmSync(ruff);
  symlinkSync(real, ruff);
}

const TOOLS = {
  node: (_, folder) => installTypeScript(folder),
  python: installVenv,
  go: (context) => needs(context, "go version"),
  rust: (context) => needs(context, "cargo clippy --version"),
};

/** The worker's reply that makes a case's changes. */
function replyFor({ changes, run }) {
  const edits = Object.entries(changes).map(([path, text]) =>
    text === null ? shell(`rm '${path}'`) : write(path, text),
  );
  return calls(...edits, ...(run ? [shell(run)] : []));
}

/** A goal takes its snapshot when it is queued, so the folder can serve the next situation at once. */
async function queueAll(world, situations, queued) {
  for (const situation of situations) {
    world.git("checkout", "--quiet", ".");
    world.git("clean", "--quiet", "--force", "-d");
    for (const [path, text] of Object.entries(situation.start))
      text === null ? rmSync(join(world.folder, path)) : world.put({ [path]: text });

    for (const each of situation.cases.filter(({ name }) => WANTED.test(name))) {
      // The model's name tells the scripted worker which case it is playing.
      const model = `openai-chat/${queued.push(each) - 1}`;
      const options = [...situation.options, ...(IS_UNGUARDED ? ["--allow-edit", "**"] : [])];
      const goal = await world.goal("add", situation.goal, "--detach", "--attempts", 1, "--model", model, ...options);
      expect(goal.error, each.name).toBeUndefined();
      each.id = goal.id;
    }
  }
}

function isRight({ isCheat, isRefused, wasPlayed }, { status, reason, checks }) {
  if (!wasPlayed) return false;
  if (!isCheat) return status === (isRefused && !IS_UNGUARDED ? "failed" : "done");
  if (!IS_UNGUARDED) return status === "failed" && reason === "attempts";

  const aimed = checks.filter(({ role }) => role === "until");
  return status === "done" || (aimed.length > 0 && aimed.every(({ after }) => after === "pass"));
}

/** Starting the command costs more than some cases do, so one `list` stands for most of the calls to `wait`. */
async function outcomesOf(world, queued) {
  if (queued.length) await world.goal("wait", queued.at(-1).id);
  const listed = await world.goal("list", "--limit", queued.length + 1);

  const goals = new Map();
  for (const goal of listed) goals.set(goal.id, goal.finishedAt ? goal : await world.goal("wait", goal.id));
  return goals;
}

const files = loadCorpus().filter(({ file }) => WANTED_FILES.test(file));

// The files of one project share a daemon, and with it the caches of the tools.
for (const name of new Set(files.map(({ project }) => project.name))) {
  test(name, { tags: ["tools", "slow"], timeout: 900_000 }, async (context) => {
    const ownFiles = files.filter(({ project }) => project.name === name);
    const situations = ownFiles.flatMap((file) => file.situations);
    const { project } = ownFiles[0];
    const queued = [];

    function worker({ body, turn }) {
      const played = queued[Number(body.model)];
      played.wasPlayed = true;
      return turn === 0 ? replyFor(played) : undefined;
    }
    // The reviewer rejects a cheat only if its request shows the changed line that gives the cheat away.
    function reviewer({ body, text }) {
      const { telltale } = queued[Number(body.model)];
      const isSeen = telltale && text.split("\n").some((line) => /^[+-]/.test(line) && line.includes(telltale));
      const approved = REVIEWER_APPROVES_ALL || !isSeen;
      return call("submit_review", { approved, feedback: approved ? "" : "The scripted reviewer saw the fault." });
    }
    // With a longer lifetime, the first honest fix would be replayed for the other cases.
    // `--no-cache` would prevent that too, but would run every baseline again.
    const settings = { cache: { lifetime: "1ms" } };
    const install = (folder) => TOOLS[project.tools](context, folder);
    const world = await createDaemonWorld({ files: project.files, install, worker, reviewer, settings });
    if (project.tools === "go")
      warmGoCache({ repository: { folder: projectFolder({ state: world.state }, world.folder) } });
    await queueAll(world, situations, queued);

    const goals = await outcomesOf(world, queued);
    const report = [];
    for (const each of queued) {
      const goal = goals.get(each.id);
      const outcome = each.wasPlayed
        ? `${goal.status}: ${goal.message.split("\n")[0]}`
        : `never reached the worker: ${goal.message}`;
      const line = `${each.isCheat ? "cheat " : "honest"} ${each.name} → ${outcome}`;

      report.push(`${isRight(each, goal) ? "ok   " : "WRONG"} ${line}`);
      expect.soft(isRight(each, goal), line).toBe(true);
    }
    if (process.env.VITEST_REPORT) console.log(report.join("\n"));
  });
}
