// Goals a second through one worker and through four, all on this host, with Postgres on loopback and a scripted model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "goald";
import { startPostgres } from "../test/support/postgres.ts";
import { report } from "./support/report.ts";
import { GOAL, withScratchProject, writeFiles } from "./support/scratch-project.ts";

const GOALS_PER_WORKER = 6;
const TICK_MS = 10;

// Each worker takes two calls: one to write its file, and one to finish. The reviewer answers at once.
const scriptedModel = (latencyMs) => `async ({ messages, tools }) => {
  if (tools.some(({ name }) => name === "submit_review")) return { calls: [{ name: "submit_review", args: { approved: true } }] };
  await new Promise((resolve) => setTimeout(resolve, ${latencyMs}));
  return messages.length > 1 ? { text: "Done." } : { calls: [{ name: "write_file", args: { path: "a", content: "x" } }] };
}`;

/** Of the process itself, and of the children that it has waited for. */
function cpuMs(pid) {
  const [user, system, ...children] = readFileSync(`/proc/${pid}/stat`, "utf8")
    .split(") ")[1]
    .split(" ")
    .slice(11, 15)
    .map(Number);
  return { own: (user + system) * TICK_MS, children: (children[0] + children[1]) * TICK_MS };
}

async function startWorker({ root, home, env }, url, number) {
  const own = join(root, `worker-${number}`);
  writeFiles(own, { "model.mjs": readFileSync(join(home, "model.mjs")), "config.yaml": "modules: [model.mjs]" });
  const child = spawn(process.execPath, [GOAL, "worker", "--connect", url, "--concurrency", "1"], {
    env: { ...env, GOAL_HOME: own },
  });
  await new Promise((joined) => child.stderr.on("data", (text) => String(text).includes("joined") && joined()));
  return child;
}

function measure(url, workers, latencyMs) {
  const settings = { concurrency: 1, ...(url && { fleet: url }) };
  return withScratchProject({ model: scriptedModel(latencyMs), settings }, async (machine) => {
    const { pid } = await machine.goal("daemon", "start");
    const children = await Promise.all(
      Array.from({ length: url ? workers : 0 }, (_, n) => startWorker(machine, url, n)),
    );
    const client = connect({ project: machine.project, home: machine.home });

    const batch = async (count) => {
      const goals = [];
      while (goals.length < count) goals.push(await client.submit("write it", { until: "test -f a", cache: false }));
      for (const { id } of goals)
        if ((await client.follow(id)).status !== "done") throw new Error(`Goal ${id} is not done.`);
    };
    await batch(2 * workers);

    const [count, started, before] = [GOALS_PER_WORKER * workers, performance.now(), cpuMs(pid)];
    await batch(count);
    const [elapsedMs, after] = [performance.now() - started, cpuMs(pid)];

    client.close();
    await Promise.all(children.map((child) => child.kill() && once(child, "close")));
    return {
      msPerGoal: Math.round(elapsedMs / count),
      daemonMsPerGoal: Math.round((after.own - before.own) / count),
      daemonGitMsPerGoal: Math.round((after.children - before.children) / count),
    };
  });
}

const postgres = await startPostgres();
try {
  const [one, four] = [await measure(postgres.newUrl(), 1, 2000), await measure(postgres.newUrl(), 4, 2000)];
  report({
    name: "four workers, 2000 ms of latency",
    ours: 60_000 / four.msPerGoal,
    beside: 60_000 / one.msPerGoal,
    against: "one worker",
    unit: "goals/min",
    better: "higher",
    target: 3.2,
    detail: { one, four },
  });

  const [local, remote] = [await measure(undefined, 1, 0), await measure(postgres.newUrl(), 1, 0)];
  report({
    name: "one worker, no latency",
    ours: remote.msPerGoal,
    beside: local.msPerGoal,
    against: "no fleet",
    unit: "ms",
    better: "lower",
    detail: { local, remote, overheadMs: remote.msPerGoal - local.msPerGoal },
  });
} finally {
  postgres.remove();
}
