// Whole processes of the command beside `node -e 0`, in turns, so that a change in the machine's load hits all alike.
import { spawnSync } from "node:child_process";
import { median, report } from "./support/report.ts";
import { GOAL, withScratchProject } from "./support/scratch-project.ts";

const ROUNDS = 15;
const UNREVIEWED = 3;

const model = `async ({ messages, tools }) => {
  if (tools.some(({ name }) => name === "submit_review")) return { calls: [{ name: "submit_review", args: { approved: true } }] };
  return messages.length > 1 ? { text: "Done." } : { calls: [{ name: "write_file", args: { path: "a", content: "x" } }] };
}`;
const few = { "README.md": "# Sample\n", ".goal/config.yaml": "checks:\n  test: test -f README.md\n" };
const many = Array.from({ length: 5000 }, (_, n) => [`src/${n % 100}/${n}.js`, `export const value = ${n};\n`]);

type Command = { name: string; args: string[]; target?: number };

const compare = (files: Record<string, string>, commands: Command[]) =>
  withScratchProject({ files, model }, async ({ project, env, goal }) => {
    let latest = 0;
    while (latest < UNREVIEWED) {
      const { id, status } = await goal("write the file", "--until", "test -f a");
      if (status !== "done") throw new Error(`Goal ${id} is ${status}.`);
      latest = id;
    }

    async function time(args: string[]): Promise<number> {
      const started = performance.now();
      const { status, stderr } = spawnSync(process.execPath, args, { cwd: project, env });
      const ms = performance.now() - started;
      if (status !== 0) throw new Error(`${args.join(" ")} failed: ${stderr}`);

      // So that every command meets an idle daemon, and the same open goals.
      if (args.includes("-d")) {
        await goal("wait", String(++latest));
        await goal("discard", String(latest));
      }
      return ms;
    }

    const all = [["-e", "0"], ...commands.map(({ args }) => [GOAL, ...args])];
    const times = all.map((): number[] => []);
    for (let round = 0; round <= ROUNDS; round++)
      for (const [index, args] of all.entries()) times[index].push(await time(args));

    const [beside, ...ours] = times.map(([, ...warm]) => median(warm));
    for (const [index, { name, target }] of commands.entries())
      report({ name, ours: ours[index], beside, against: "node -e 0", unit: "ms", better: "lower", target });
  });

const submit = ["-d", "write the file", "--until", "test -f a"];

await compare(few, [
  { name: "goal -d", args: submit, target: 2.5 },
  { name: "goal status", args: ["status"], target: 2.2 },
  { name: "goal --help", args: ["--help"], target: 2 },
]);
await compare({ ...few, ...Object.fromEntries(many) }, [
  { name: "goal -d, 5,000 files", args: submit },
  { name: "goal status, 5,000 files", args: ["status"] },
]);
