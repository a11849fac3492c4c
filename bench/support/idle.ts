// The daemon with nothing to do, beside a bare Node process: just started, and after goals. Linux only.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { connect } from "../../src/frontends/library/index.ts";
import { oneEdit, startInstantModel } from "./instant-model.ts";
import { median, report } from "./report.ts";
import { withScratchProject, writeFiles } from "./scratch-project.ts";

/** One goal in so many has a model make an edit. The others run their check and are met already. */
const EDIT_EVERY = 20;
const SETTLE_MS = 12_000;
const WATCHED_SECONDS = 5;

// Loaded as one of the user's modules. What is left after a collection shows a leak that resident memory would hide.
const probe = (file) => `
  import { writeFileSync } from "node:fs";
  import { setFlagsFromString } from "node:v8";
  import { runInNewContext } from "node:vm";
  process.on("SIGUSR2", () => {
    setFlagsFromString("--expose-gc");
    for (const _ of [1, 2, 3]) runInNewContext("gc")();
    writeFileSync(${JSON.stringify(file)}, String(process.memoryUsage().heapUsed));
  });
  export default {};`;

const residentMiB = (pid, field = "VmRSS") =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
const cpuMs = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10) / 1e6)
    .reduce((sum, ms) => sum + ms);
const rounded = (value) => Number(value.toFixed(2));

async function reportIdle(name, { pid, barePid }, settleMs) {
  await delay(settleMs);
  const seconds = [];
  while (seconds.length < WATCHED_SECONDS) {
    const before = cpuMs(pid);
    await delay(1000);
    seconds.push(rounded(cpuMs(pid) - before));
  }

  const detail = {
    processorMsPerSecond: { median: median(seconds), most: Math.max(...seconds) },
    mappedFilesMiB: [pid, barePid].map((each) => rounded(residentMiB(each, "RssFile"))),
  };
  const [ours, beside] = [residentMiB(pid), residentMiB(barePid)];
  report({ name, ours, beside, against: "bare Node", unit: "MiB", better: "lower", target: 2, detail });
}

async function runGoals(client, count) {
  let next = 0;
  async function oneAfterAnother() {
    while (next < count) {
      const until = [next++ % EDIT_EVERY ? "true" : "test -f done.js"];
      const { status, message } = await client.follow((await client.submit("be done", { until, cache: false })).id);
      if (status !== "done") throw new Error(`A goal is ${status}: ${message}`);
    }
  }
  await Promise.all([oneAfterAnother(), oneAfterAnother()]);
}

async function readHeapAndFiles(pid, heapFile) {
  writeFileSync(heapFile, "");
  process.kill(pid, "SIGUSR2");
  while (!readFileSync(heapFile, "utf8")) await delay(50);
  return { heapMiB: Number(readFileSync(heapFile, "utf8")) / 2 ** 20, files: readdirSync(`/proc/${pid}/fd`).length };
}

/** Compares the daemon after `first` goals with itself after `all`. */
export async function measureIdle(first, all) {
  const bare = spawn(process.execPath, ["-e", "process.stdin.resume()"], { env: {} });
  const model = await startInstantModel(oneEdit("done.js", "export const isDone = true;\n"));
  const [afterFirst, afterAll] = [first, all].map((count) => `after ${count.toLocaleString("en")} goals`);

  await withScratchProject({ settings: { modules: ["probe.mjs"] } }, async ({ goal, root, home, project, env }) => {
    const heapFile = join(root, "heap");
    writeFiles(home, { "probe.mjs": probe(heapFile) });
    Object.assign(process.env, Object.assign(env, model.env));
    const { pid } = await goal("daemon", "start");
    const processes = { pid, barePid: bare.pid };
    const client = connect({ project });

    await reportIdle("just started", processes, 1000);
    await runGoals(client, first);
    await reportIdle(afterFirst, processes, SETTLE_MS);
    const early = await readHeapAndFiles(pid, heapFile);
    await runGoals(client, all - first);
    await reportIdle(afterAll, processes, SETTLE_MS);
    const late = await readHeapAndFiles(pid, heapFile);
    client.close();

    const bytesPerGoal = Math.round(((late.heapMiB - early.heapMiB) * 2 ** 20) / (all - first));
    report({
      name: `live heap ${afterAll}`,
      ours: late.heapMiB,
      beside: early.heapMiB,
      against: afterFirst,
      unit: "MiB",
      better: "lower",
      target: 1.1,
      detail: { bytesPerGoal, openFiles: [early.files, late.files] },
    });
  }).finally(() => bare.kill());
}
