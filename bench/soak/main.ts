// Mixed goals under a daemon that keeps being killed and a provider that keeps failing, and then an audit. Linux only.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { writeFiles } from "../support/scratch-project.ts";
import { AUDITS } from "./audits.ts";
import { command } from "./commands.ts";
import { createTally, drive } from "./drive.ts";
import { KINDS, MODELS } from "./kinds.ts";
import { startModel } from "./model.ts";
import { PLANTED_FAULTS } from "./planted-faults.ts";
import { createProjects } from "./projects.ts";
import { PROGRAMS, startGitHub } from "./pull-requests.ts";
import { createRandom } from "./random.ts";
import { startRegistry } from "./registry.ts";

const KEY = "sk-scripted-0123456789";
const MAX_PROBLEMS_SHOWN = 20;
const MODEL = { stallTimeout: "3s", maxOutputTokens: 4000, price: { input: 3, output: 15 } };
const SETTINGS = {
  concurrency: 4,
  sandbox: "require",
  dailyCost: 1_000_000,
  models: Object.fromEntries(MODELS.map((spec) => [spec, MODEL])),
  permissions: { ask: ["run_command(touch *)"] },
};

function readOptions() {
  const option = (fallback) => ({ type: "string", default: fallback });
  const { values } = parseArgs({ options: { goals: option("2000"), kills: option("200"), seed: option("1") } });
  const [goals, kills] = [Number(values.goals), Number(values.kills)];
  const minGoals = Object.keys(KINDS).length;
  if (Number.isInteger(goals) && goals >= minGoals && Number.isInteger(kills) && kills >= 0)
    return { goals, kills, seed: values.seed };

  console.error(
    `--goals takes a whole number of ${minGoals} or more, one for each kind, and --kills one of 0 or more.`,
  );
  process.exit(2);
}

/** Everything that this process starts sees only the scratch home and the local servers. */
function useScratchEnvironment(root, { server: { url } }, github, registry) {
  const state = join(root, "state");
  writeFiles(root, {
    "home/.gitconfig": `[user]\nname = Soak\nemail = soak@localhost\n${github.gitConfig}`,
    "state/config.yaml": JSON.stringify(SETTINGS),
  });
  mkdirSync(join(root, "tmp"));
  Object.assign(process.env, {
    ...{ HOME: join(root, "home"), GOAL_HOME: state, TMPDIR: join(root, "tmp") },
    ...{ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
    ...{ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY },
    ...{ ...github.env, PATH: `${PROGRAMS}:${process.env.PATH}`, npm_config_registry: registry.url },
  });
  return state;
}

/** Garbage collection removes what a killed process left in the scratch folder, but only once that is a day old. */
async function collectGarbageLater(state) {
  const scratch = join(state, "scratch");
  for (const name of existsSync(scratch) ? readdirSync(scratch) : []) utimesSync(join(scratch, name), 0, 0);
  await command("gc");
}

function summarise(jobs, { ended, ...tally }, model) {
  const kinds = {};
  for (const { kind } of jobs) kinds[kind] = (kinds[kind] ?? 0) + 1;
  const ends = {};
  const cacheHits = { exact: 0, pattern: 0, learned: 0 };
  for (const { goal } of jobs.filter((job) => job.goal)) {
    const end = [goal.status, goal.reason].filter(Boolean).join(" ");
    ends[end] = (ends[end] ?? 0) + 1;
    for (const layer of Object.keys(cacheHits)) cacheHits[layer] += goal.cache[layer];
  }
  const requests = model.server.requests.length;
  return { goals: jobs.length, ...tally, requests, faults: model.faults, ends, cacheHits, kinds };
}

function audit(soak, violations) {
  const found = Object.entries(AUDITS).map(([name, inspect]) => [name, inspect(soak)]);
  found.push(["malformedRequest", violations]);
  for (const [name, problems] of found)
    console.log([`${name}: ${problems.length}`, ...problems.slice(0, MAX_PROBLEMS_SHOWN)].join("\n  "));
  return found.every(([, problems]) => !problems.length);
}

async function auditsCanFail(soak) {
  let canAll = true;
  for (const [name, inspect] of Object.entries(AUDITS)) {
    const end = await PLANTED_FAULTS[name](soak);
    const [problem] = inspect(soak);
    end?.();
    console.log(`planted for ${name}: ${problem ? `found (${problem.slice(0, 90)})` : "MISSED"}`);
    canAll &&= Boolean(problem);
  }
  return canAll;
}

const { goals, kills, seed } = readOptions();
if (!existsSync(join(PROGRAMS, "gh"))) {
  console.error("The soak needs gh. Install it with: bash .ci/toolchains");
  process.exit(2);
}
const random = createRandom(seed);
const root = realpathSync(mkdtempSync(join(tmpdir(), "goal-soak-")));
const model = await startModel(random);
const github = await startGitHub(root, random);
const registry = await startRegistry(root);
const state = useScratchEnvironment(root, model, github, registry);
const projects = createProjects(root, random);
const minutes = () => Number((performance.now() / 60_000).toFixed(1));
console.log(`Seed ${seed}, in ${root}`);

const tally = createTally();
const progress = setInterval(() => {
  const commandKills = tally.applyKills + tally.undoKills + tally.recoveryKills;
  console.log(
    `Minute ${Math.round(minutes())}: ${tally.ended} of ${goals} goals, ${tally.kills} of ${kills} kills of the daemon, ${commandKills} of commands`,
  );
}, 60_000);
const jobs = await drive({ goals, kills, random, projects, github, state, tally });

// The last kill may have left workspaces, which it is the next daemon's job to remove.
await command("daemon", "start");
await command("daemon", "stop");
await collectGarbageLater(state);
await Promise.all([model.server.close(), github.server.close(), registry.close()]);
clearInterval(progress);
console.log(JSON.stringify({ seed, minutes: minutes(), ...summarise(jobs, tally, model) }));

const secrets = [KEY, github.env.GH_TOKEN];
const soak = { root, state, projects: projects.list(), jobs, answers: model.answers, github, secrets };
const passed = audit(soak, model.server.violations) && (await auditsCanFail(soak));
if (passed) rmSync(root, { recursive: true });
console.log(passed ? "Passed." : `Failed. Its files are kept in ${root}`);
process.exit(passed ? 0 : 1);
