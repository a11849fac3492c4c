// Runs the main job against a real model in llama-server, through each of the three APIs. See docs/reference/figures.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, openSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createDemoProject, GOAL } from "./demo-project.mjs";

const USAGE = `Usage: npm run local-model -- <file.gguf | owner/name[:quant]> [options] [-- <llama-server arguments>]
  --out <folder>        where the transcripts and the server's log go (default: a new temporary folder)
  --reply-tokens <n>    the cap on one reply (default: 1024)`;

const APIS = ["chat", "responses", "anthropic"];
const CAPS = ["--attempts", "2", "--max-steps", "8", "--timeout", "10m"];

/** Each is added to the demo project. The fixers repair the demo's own errors, and leave this one to the model. */
const VARIANTS = {
  "wrong-type": 'export const daysToPay: number = "30";\n',
  "missing-argument": `import { formatMoney } from "./money.js";

export const inEuros = (cents: number): string => formatMoney(cents);
`,
  "maybe-undefined": `import type { Line } from "./invoice.js";

/** Zero when there is no such line. */
export function quantityOf(lines: Line[], description: string): number {
  return lines.find((line) => line.description === description).quantity;
}
`,
};

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { out: { type: "string" }, "reply-tokens": { type: "string", default: "1024" } },
});
const [model, ...serverArguments] = positionals;
if (!model) {
  console.error(USAGE);
  process.exit(2);
}

const out = options.out ?? mkdtempSync(join(tmpdir(), "goal-transcripts-"));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "goal-local-")));
const env = { PATH: process.env.PATH, HOME: scratch, GOAL_HOME: join(scratch, "state") };
const save = (name, value) => writeFileSync(join(out, `${name}.json`), JSON.stringify(value, null, 2));

// A signal ends the command that is running, and the clean-up below still happens.
const running = new AbortController();
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => running.abort());

try {
  mkdirSync(out, { recursive: true });
  await configure(await startServer());

  const rows = [];
  for (const api of APIS) {
    await runDoctor(api);
    for (const variant of Object.keys(VARIANTS)) rows.push(await runJob(api, variant));
  }
  console.table(rows);
  console.log(`The transcripts and the server's log are in ${out}`);
} catch (error) {
  console.error(running.signal.aborted ? "Stopped." : error.message);
  process.exitCode = 1;
} finally {
  running.abort();
  await goal(["daemon", "stop"], { signal: undefined });
  rmSync(scratch, { recursive: true, force: true });
}

/** Resolves to its address once the model is loaded. It runs until `running` is aborted. */
async function startServer() {
  const port = await freePort();
  const source = existsSync(model) || model.endsWith(".gguf") ? "--model" : "--hf-repo";
  const args = [source, model, "--jinja", ...serverArguments, "--host", "127.0.0.1", "--port", port];
  const logFile = join(out, "server.log");
  const log = openSync(logFile, "w");

  const server = spawn("llama-server", args, { stdio: ["ignore", log, log], signal: running.signal });
  await once(server, "spawn").catch((error) => {
    throw new Error(`Could not start llama-server (${error.code}). Install llama.cpp and put it on PATH.`);
  });
  // Stopping it is reported as an error.
  server.on("error", () => {});

  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => {}))?.ok) {
    if (server.exitCode !== null || server.signalCode) throw new Error(`llama-server ended. Read ${logFile}.`);
    await sleep(500);
  }
  return url;
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return String(port);
}

async function configure(url) {
  const properties = await (await fetch(`${url}/props`)).json();
  const contextWindow = properties.default_generation_settings.n_ctx;

  const settings = { providers: {}, models: {} };
  for (const api of APIS) {
    settings.providers[`llama-${api}`] = { api, baseUrl: api === "anthropic" ? url : `${url}/v1` };
    settings.models[specOf(api)] = {
      contextWindow,
      maxOutputTokens: Number(options["reply-tokens"]),
      price: { input: 0, output: 0 },
    };
  }
  mkdirSync(env.GOAL_HOME, { mode: 0o700 });
  writeFileSync(join(env.GOAL_HOME, "config.yaml"), JSON.stringify(settings));
}

async function runDoctor(api) {
  const report = await goal(["doctor"], openProject(api, "doctor"));
  save(`${api}-doctor`, report);

  for (const { name, status, message } of report.results) {
    if (name === "model" || status === "fail") console.log(`${api}, doctor: ${status}. ${message}`);
  }
}

async function runJob(api, variant) {
  const project = openProject(api, variant, { "src/terms.ts": VARIANTS[variant] });
  const { id, status, reason, message, usage, elapsedMs } = await goal(["fix type errors", ...CAPS], project);
  const events = await goal(["logs", String(id)], project);
  save(`${api}-${variant}`, events);
  console.log(`${api}, ${variant}: ${status}. ${message.split("\n")[0]}`);

  return {
    ...{ api, variant, status, reason },
    "model calls": usage.modelCalls,
    "tool calls": events.filter(({ type }) => type === "tool.started").length,
    "tokens in": usage.inputTokens,
    "tokens out": usage.outputTokens,
    seconds: Math.round(elapsedMs / 1000),
  };
}

function openProject(api, name, changes) {
  const project = { cwd: join(scratch, `${api}-${name}`), env: { ...env, GOAL_MODEL: specOf(api) } };
  createDemoProject(project.cwd, changes);
  return project;
}

function specOf(api) {
  return `llama-${api}/local`;
}

async function goal(args, more) {
  const stdio = ["ignore", "pipe", "ignore"];
  const child = spawn(process.execPath, [GOAL, ...args, "--json"], { env, stdio, signal: running.signal, ...more });
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]);

  const value = JSON.parse(output);
  if (value.error) throw new Error(`goal ${args[0]}: ${value.error}`);
  return value;
}
