// The board's, the search's and the trends' requests to the built `goal ui`, over HTTP, with 100,000 goals of a year.
// Nobody has reviewed any of them, which is the board's worst case. Then 100,000 more are queued.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { enqueueGoal } from "../src/state/queue/enqueue.ts";
import { median, report, underMs } from "./support/report.ts";
import { GOAL } from "./support/scratch-project.ts";
import { seedSample } from "./support/seed/index.ts";

const GOALS = 100_000;
const RUNS = 30;

const LISTS = ["", "before=5000", "status=cancelled", "q=fix+type+cart", "q=t", "q=drifting", "q=nowhere"];
const TRENDS = ["since=30d&period=day", "since=90d", ""];

/** The processor time that a process has had, where Linux tells it. Unlike the clock, it leaves out other programs. */
function cpuMs({ pid }) {
  if (!existsSync(`/proc/${pid}/stat`)) return Number.NaN;
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

async function measure(url, path, name = path) {
  const used = cpuMs(server);
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  const times = [];
  while (times.length < RUNS) {
    const start = performance.now();
    const response = await fetch(new URL(`/api/${path}`, url), { headers });
    const body = await response.text();
    times.push(performance.now() - start);
    if (!response.ok) throw new Error(`${path}: ${body}`);
  }

  const serverCpuMs = Math.round((cpuMs(server) - used) / RUNS);
  const detail = { worstMs: Math.round(Math.max(...times)), serverCpuMs };
  report({ name, ours: median(times), ...underMs(100), detail });
}

const root = realpathSync(mkdtempSync(join(tmpdir(), "goal-bench-")));
const env = { PATH: process.env.PATH, HOME: root, GOAL_HOME: join(root, "state") };
const { store, specs, close } = await seedSample(root, env, { goals: GOALS, days: 365, isReviewed: false });

const start = performance.now();
const server = spawn(process.execPath, [GOAL, "ui", "--port=0", "--no-open", "--json"], { env });
try {
  const url = new URL(JSON.parse((await once(createInterface(server.stdout), "line"))[0]).url);
  console.error(`The first start, which builds the search index, took ${Math.round(performance.now() - start)} ms.`);

  for (const path of ["board", ...LISTS.map((query) => `goals?${query}`), ...TRENDS.map((query) => `stats?${query}`)])
    await measure(url, path);
  await measure(url, `stats?project=${specs[0].project.root}`, "stats of one project");

  store.write(() => {
    for (let index = 0; index < GOALS; index++) enqueueGoal(store, { text: "Fix lint", priority: 0, spec: specs[0] });
  });
  // Queuing took so long that the server has closed the idle connection, and this process has not noticed yet.
  await fetch(url.origin).catch(() => {});
  for (const path of ["board", "goals?status=queued", "stats"]) await measure(url, path, `${path}, with a long queue`);
} finally {
  server.kill();
  close();
  rmSync(root, { recursive: true, force: true });
}
